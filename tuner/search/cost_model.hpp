// What it costs to try a point, learnt from those that were tried.
#pragma once

#include <vector>

#include "core/space.hpp"

namespace hnstune {

/// Each value of each parameter multiplies the cost by a factor of its own.
class CostModel {
 public:
  explicit CostModel(const Space& space);

  void charge(const Point& point, double seconds);
  /// How much the point would hold up the search, as a logarithm. Only differences count; zero without charges.
  [[nodiscard]] double burden(const Point& point) const;

 private:
  [[nodiscard]] double log_factor(const Point& point) const;
  /// The factors of one parameter by least squares, with the others held.
  void refit(size_t parameter);

  std::vector<std::vector<double>> log_factors_;  ///< by parameter and position
  double usual_ = 0;                              ///< the logarithm of a usual point's seconds
  double spent_ = 0;
  std::vector<Point> points_;
  std::vector<double> unexplained_;  ///< of the logarithm of each point's seconds
};

}  // namespace hnstune
