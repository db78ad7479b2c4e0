#include "kernels/weights/fold.hpp"

#include <algorithm>
#include <bit>

namespace hnstune::weights {
namespace {

/// The combination of `rows` whose largest part of any class is smallest, or the first to reach `enough`.
uint64_t best_splitter(std::span<const Row> rows, const std::vector<Row>& classes, size_t enough) {
  std::vector<size_t> sizes(classes.size());
  std::transform(classes.begin(), classes.end(), sizes.begin(), weight);
  enough = std::max(enough, (*std::max_element(sizes.begin(), sizes.end()) + 1) / 2);
  Row word(classes[0].size());
  // Sixteen classes of at most 32 from 500 columns take about 10^5 tries.
  const uint64_t tries = std::min(uint64_t{1} << rows.size(), (uint64_t{1} << 23) / std::max<size_t>(word.size(), 8));
  uint64_t best = 1;
  size_t least = SIZE_MAX;
  for (uint64_t step = 1; step < tries && least > enough; ++step) {
    add_row(word, rows[std::countr_zero(step)]);
    size_t largest = 0;
    for (size_t x = 0; x < classes.size() && largest < least; ++x) {
      size_t ones = 0;
      for (size_t i = 0; i < word.size(); ++i) ones += std::popcount(word[i] & classes[x][i]);
      largest = std::max({largest, ones, sizes[x] - ones});
    }
    if (largest < least) {
      least = largest;
      best = step ^ (step >> 1);
    }
  }
  return best;
}

}  // namespace

size_t Fold::largest_class() const {
  size_t largest = 0;
  for (const auto& columns : classes) largest = std::max(largest, columns.size());
  return largest;
}

Fold choose_fold(const Basis& basis, size_t depth, size_t capacity) {
  Fold fold{basis.inner, {}};
  std::vector<Row> masks{ones_row(basis.length)};
  for (size_t level = 0; level < depth; ++level) {
    const size_t later = depth - level - 1;
    const std::span<Row> rest = std::span(fold.rows).subspan(level);
    const uint64_t picks = best_splitter(rest, masks, later == 0 ? capacity : (capacity << later) * 5 / 8);
    rest[std::countr_zero(picks)] = combination(rest, picks, basis.length);
    std::swap(rest[0], rest[std::countr_zero(picks)]);
    for (size_t x = 0, count = masks.size(); x < count; ++x) {
      Row ones = masks[x];
      for (size_t i = 0; i < ones.size(); ++i) ones[i] &= rest[0][i];
      add_row(masks[x], ones);
      masks.push_back(std::move(ones));
    }
  }
  for (const Row& mask : masks) {
    auto& columns = fold.classes.emplace_back();
    for (size_t column = 0; column < basis.length; ++column) {
      if (bit(mask, column)) columns.push_back(column);
    }
  }
  return fold;
}

}  // namespace hnstune::weights
