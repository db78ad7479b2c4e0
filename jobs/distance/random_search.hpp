// Looks for light words, and proves nothing: a random walk through information sets, with Stern's collisions.
#pragma once

#include "core/random.hpp"
#include "jobs/distance/systematic.hpp"

namespace hnstune::min_distance {

class RandomSearch {
 public:
  explicit RandomSearch(Systematic code) : code_(std::move(code)) {}

  void reseed(Random random) { random_ = random; }
  /// The lightest word of a few information sets, if it is lighter than `weight`.
  std::optional<Row> round(size_t weight);
  /// The lightest of the present rows, likewise.
  std::optional<Row> lightest_row(size_t weight);
  /// What all rounds have cost, in sums of the exhaustive search on one core.
  [[nodiscard]] double effort() const { return effort_; }

 private:
  void pivot_at_random();
  void weigh_rows();
  void weigh_collisions(size_t half);

  Systematic code_;
  Random random_{0};
  double effort_ = 0;
  size_t weight_ = 0;
  std::optional<Row> lightest_;
};

}  // namespace hnstune::min_distance
