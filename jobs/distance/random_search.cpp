#include "jobs/distance/random_search.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace hnstune::min_distance {

std::optional<Row> RandomSearch::lightest_row(size_t weight) {
  weight_ = weight;
  weigh_rows();
  return std::exchange(lightest_, std::nullopt);
}

std::optional<Row> RandomSearch::round(size_t weight) {
  // Keeps the table of pairs within a core's cache.
  constexpr size_t largest_half = 256;
  // In sums, as measured.
  constexpr size_t cost_of_a_row = 8, cost_of_a_pair = 32;
  const size_t half = std::min(code_.rows() / 2, largest_half);
  // Single rows suit sparse codes, and collisions dense ones, so each gets about half of the time.
  const size_t pivot_cost = cost_of_a_row * code_.vectors.size();
  const size_t pivots = cost_of_a_pair * half * half / pivot_cost + 1;
  weight_ = weight;
  for (size_t i = 0; i < pivots; ++i) {
    pivot_at_random();
    weigh_rows();
  }
  weigh_collisions(half);
  effort_ += static_cast<double>(2 * pivots * pivot_cost);
  return std::exchange(lightest_, std::nullopt);
}

void RandomSearch::pivot_at_random() {
  const size_t row = random_.below(code_.rows());
  const uint64_t* vector = code_.vector(row);
  size_t ones = 0;
  for (size_t i = 0; i < code_.form.weighed; ++i) ones += std::popcount(vector[i]);
  if (ones == 0) return;
  size_t skipped = random_.below(ones);
  size_t word = 0;
  for (; std::cmp_greater_equal(skipped, std::popcount(vector[word])); ++word) skipped -= std::popcount(vector[word]);
  uint64_t bits = vector[word];
  for (; skipped > 0; --skipped) bits &= bits - 1;
  code_.pivot(row, 64 * word + std::countr_zero(bits));
}

void RandomSearch::weigh_rows() {
  for (uint32_t row = 0; row < code_.rows() && weight_ > 1; ++row) {
    if (const auto rest = code_.form.weight_below(weight_ - 1, code_.vector(row))) {
      weight_ = 1 + *rest;
      lightest_ = code_.word({row});
    }
  }
}

// Sums of two rows from each of two halves are weighed only if they are zero in a window of columns.
void RandomSearch::weigh_collisions(size_t half) {
  if (half < 2) return;
  Picks rows(code_.rows());
  std::iota(rows.begin(), rows.end(), 0);
  random_.shuffle(rows);
  const size_t word = random_.below(std::max<size_t>(code_.redundancy.size() / 64, 1));
  // A pair that finds its slot taken pushes the older one out, so that crowded slots cost no more than others.
  std::vector<std::array<uint16_t, 2>> slots(std::bit_ceil(half * half));
  std::vector<uint32_t> windows(2 * half);
  for (size_t i = 0; i < windows.size(); ++i) windows[i] = code_.vector(rows[i])[word] & (slots.size() - 1);
  for (uint16_t a = 1; a < static_cast<uint16_t>(half); ++a) {
    for (uint16_t b = 0; b < a; ++b) slots[windows[a] ^ windows[b]] = {a, b};
  }
  for (size_t c = half + 1; c < 2 * half; ++c) {
    for (size_t d = half; d < c && weight_ > 4; ++d) {
      const auto [a, b] = slots[windows[c] ^ windows[d]];
      if (a == 0) continue;
      if (const auto rest = code_.form.weight_below(weight_ - 4, code_.vector(rows[a]), code_.vector(rows[b]),
                                                    code_.vector(rows[c]), code_.vector(rows[d]))) {
        weight_ = 4 + *rest;
        lightest_ = code_.word({rows[a], rows[b], rows[c], rows[d]});
      }
    }
  }
}

}  // namespace hnstune::min_distance
