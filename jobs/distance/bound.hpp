// The Brouwer-Zimmermann lower bound, and the order of the steps that raise it.
//
// Once all sums of up to w rows of an information set are examined, any other word has w + 1 ones in that set, and so
// at least w + 1 - deficiency in the columns that the set owns. No column has more than `owners` of them, so the total
// over all sets, divided by `owners`, bounds the word's weight.
#pragma once

#include <cstddef>
#include <vector>

namespace hnstune::min_distance {

/// The sums of a step are counted in 64 bits.
constexpr double most_sums = 0x1p63;

class Bound {
 public:
  /// All sums of this many rows of one set.
  struct Step {
    size_t set = 0, rows = 0;
    double sums = 0;
  };
  struct Forecast {
    size_t weight = 0;
    double sums = 0;
  };
  static constexpr size_t unbounded = -1;

  Bound(size_t dimension, size_t divisor, size_t owners, std::vector<size_t> deficiencies);

  /// No word that is still unexamined is lighter.
  [[nodiscard]] size_t weight() const;
  /// On the cheapest way to a higher total. The order is the same whatever weight is to be proved.
  [[nodiscard]] Step next() const;
  void take_next() { ++levels_[next().set]; }
  /// How far further steps get towards `wanted` while none has more than `longest` sums, and what they cost.
  [[nodiscard]] Forecast forecast(size_t wanted, double longest = most_sums) const;

 private:
  size_t dimension_, divisor_, owners_;
  std::vector<size_t> deficiencies_, levels_;
  std::vector<double> sums_;  ///< of each number of rows, up to the first that has too many
};

}  // namespace hnstune::min_distance
