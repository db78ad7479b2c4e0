// A basis of a code that is arranged for enumeration, and the enumeration on the host.
#pragma once

#include <span>

#include "core/shape.hpp"
#include "formats/bit_matrix.hpp"

namespace hnstune::weights {

constexpr size_t max_length = 1 << 18;
constexpr size_t max_dimension = 63;

/// The number of codewords of each weight from 0 to n.
using Counts = std::vector<uint64_t>;

/// Slice s is the span of the inner rows, plus the outer rows that the bits of s pick. Slices depend only on the code
/// and the number of shards, so any devices can share them out. Only the last outer row may have an odd weight.
struct Basis {
  size_t length = 0;
  std::vector<Row> inner, outer;

  [[nodiscard]] uint64_t slices() const { return uint64_t{1} << outer.size(); }
  [[nodiscard]] size_t dimension() const { return inner.size() + outer.size(); }
  /// As xor-weights is tuned.
  [[nodiscard]] Shape shape() const { return {{"n", length}, {"k", dimension() > 0 ? dimension() : 1}}; }
  [[nodiscard]] bool has_odd_row() const { return !outer.empty() && weight(outer.back()) % 2 == 1; }
};

/// A slice of 2^30 words is short enough to lose in a kill.
constexpr size_t usual_inner_rows = 30;

/// `code` has independent rows.
Basis arrange(BitMatrix code, uint64_t shards = 1, size_t largest_inner = usual_inner_rows);
/// The sum of the rows that the bits of `picks` name.
Row combination(std::span<const Row> rows, uint64_t picks, size_t length);
/// The weights of `start` plus each combination of `rows`, on all cores.
Counts count_coset(std::span<const Row> rows, const Row& start, size_t length);
void add_counts(Counts& to, const Counts& more);

}  // namespace hnstune::weights
