// From a matrix to the enumeration that it needs, and from the counts back to its weight distribution.
#pragma once

#include <string>

#include "jobs/job.hpp"
#include "kernels/weights/basis.hpp"

namespace hnstune::weights {

/// MacWilliams gives about n^2 / 3 decimal digits.
constexpr size_t max_dual_length = 1 << 15;

/// The counts of one of `count` shares of an enumeration. Those of all shares add up.
struct Shard {
  std::string code;  ///< a fingerprint of the row space
  size_t length = 0, dimension = 0;
  bool dual = false;  ///< the counts are of the dual code
  uint64_t index = 0, count = 1;
  Counts counts;

  [[nodiscard]] size_t enumerated_dimension() const { return dual ? length - dimension : dimension; }
};

struct Enumeration {
  Shard shard;
  Basis basis;
  bool halved = false;  ///< the all-ones word is left out, and each word counted stands for its complement too
  size_t support = 0;   ///< columns that are not zero throughout
  uint64_t first_slice = 0, end_slice = 0;

  /// Takes the counts of all its slices. Throws unless they add up, and for a whole code have the right mean.
  void complete(const Counts& counts);
};

/// Picks the smaller of the code and its dual. Refuses one that is past the limits, with an estimate.
Enumeration plan_enumeration(const BitMatrix& matrix, bool parity_check, Share share,
                             size_t largest_inner = usual_inner_rows);
/// Whether `counts` are as many words as these slices hold.
bool adds_up(const Counts& counts, const Basis& basis, uint64_t slices);

/// Weights, with their counts in decimal.
using Distribution = std::vector<std::pair<size_t, std::string>>;
/// The non-zero counts of the code itself, up to the weight `last`. Throws unless those of all weights sum to 2^k.
Distribution distribution(const Shard& whole, size_t last = SIZE_MAX);

}  // namespace hnstune::weights
