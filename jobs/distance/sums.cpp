#include "jobs/distance/sums.hpp"

#include <algorithm>
#include <cmath>

namespace hnstune::min_distance {

uint64_t binomial(size_t n, size_t k) {
  if (k > n) return 0;
  __uint128_t count = 1;
  for (size_t i = 0; i < std::min(k, n - k) && count < UINT64_MAX; ++i) count = count * (n - i) / (i + 1);
  return static_cast<uint64_t>(std::min<__uint128_t>(count, UINT64_MAX));
}

Sums::Sums(const Systematic& code, size_t rows)
    : code_(code),
      rows_(rows),
      spare_(code.rows() - rows),
      // A block of long vectors should take no longer than one of short ones.
      run_(min_distance::longest_run >> (std::bit_width(code.form.weighed) - 1) / 2),
      binomials_((code.rows() + 1) * (rows + 1)) {
  // Only entries that no sum needs can wrap.
  for (size_t n = 0; n <= code.rows(); ++n) {
    binomials_[n * (rows + 1)] = 1;
    for (size_t k = 1; k <= rows && n > 0; ++k)
      binomials_[n * (rows + 1) + k] = choose(n - 1, k - 1) + choose(n - 1, k);
  }
  // Longer lists take longer to make, and make for fewer and fuller blocks. Costs are in sums of a fast CPU.
  constexpr uint64_t most_list_words = 1 << 23;
  constexpr uint64_t word_cost = 128, middle_cost = 1024, held_cost = 16, other_cost = 64;
  const size_t stride = code.form.stride();
  const auto fits = [&](size_t part) { return list_length(part) <= most_list_words / stride; };
  __uint128_t least = -1;
  for (size_t low = 0; low < rows && fits(low); ++low) {
    for (size_t high = 0; low + high < rows && fits(high); ++high) {
      const auto count = [&](size_t part) { return __uint128_t{list_length(part)}; };
      const __uint128_t cost = word_cost * stride * (count(low) + count(high)) +
                               middle_cost * count(rows - low - high) + held_cost * count(rows - high) +
                               other_cost * count(rows - low);
      if (cost >= least) continue;
      least = cost;
      low_ = low;
      high_ = high;
    }
  }
}

// The sums of j rows that end with row r are those of j - 1 rows before r, plus r.
void Sums::fill_list(uint64_t* list, size_t rows, bool from_the_end) const {
  if (rows == 0) return;
  const size_t stride = code_.form.stride();
  std::vector<uint64_t> shorter(list_length(rows - 1) * stride);
  fill_list(shorter.data(), rows - 1, from_the_end);
  for (size_t last = rows - 1; last < spare_ + rows; ++last) {
    const uint64_t* added = code_.vector(from_the_end ? code_.rows() - 1 - last : last);
    for (size_t at = 0, end = choose(last, rows - 1) * stride; at < end; at += stride) {
      for (size_t i = 0; i < stride; ++i) *list++ = shorter[at + i] ^ added[i];
    }
  }
}

HostArray<uint64_t> Sums::vectors() const {
  const size_t stride = code_.form.stride();
  HostArray<uint64_t> all((list_length(low_) + list_length(high_) + spare_vectors) * stride);
  fill_list(all.data(), low_, false);
  fill_list(&all[list_length(low_) * stride], high_, true);
  return all;
}

Picks Sums::unrank(uint64_t rank, size_t size) const {
  Picks picks(size);
  for (; size > 0; --size) {
    uint32_t& pick = picks[size - 1];
    while (choose(pick + 1, size) <= rank) ++pick;
    rank -= choose(pick, size);
  }
  return picks;
}

Picks Sums::middle_of(size_t first, size_t last, uint64_t rank) const {
  if (first == last) return {static_cast<uint32_t>(first)};
  Picks middle = unrank(rank, rows_ - low_ - high_ - 2);
  for (uint32_t& row : middle) row += first + 1;
  middle.insert(middle.begin(), first);
  middle.push_back(last);
  return middle;
}

// Middles go by their first row, then by their last, then by the rank of the rows between.
void Sums::next_middle(Picks& middle) const {
  size_t moved = 1;
  while (moved < middle.size() &&
         middle[moved] + 1 == (moved + 1 < middle.size() ? middle[moved + 1] : code_.rows() - high_))
    ++moved;
  ++middle[moved % middle.size()];
  for (size_t i = 1; i < moved; ++i) middle[i] = middle[i - 1] + 1;
  if (middle.back() + high_ == code_.rows()) middle.clear();
}

void Sums::start_block(Cursor& cursor, uint32_t held, uint32_t other) const {
  if (cursor.middle.empty()) return;
  const auto run = [&](uint64_t left) { return static_cast<uint32_t>(std::min<uint64_t>(left, run_)); };
  cursor.block = {held, run(held_before(cursor.middle.front()) - held),
                  static_cast<uint32_t>(list_length(low_)) + other, run(others_after(cursor.middle.back()) - other)};
}

void Sums::advance(Cursor& cursor) const {
  cursor.position += cursor.block.sums();
  const uint32_t held = cursor.block.first_held + run_;
  const uint32_t other = cursor.block.first_other - list_length(low_);
  if (held < held_before(cursor.middle.front())) return start_block(cursor, held, other);
  if (other + run_ < others_after(cursor.middle.back())) return start_block(cursor, 0, other + run_);
  next_middle(cursor.middle);
  start_block(cursor, 0, 0);
}

Sums::Cursor Sums::at(uint64_t position) const {
  const size_t size = rows_ - low_ - high_;
  Cursor cursor;
  for (size_t first = low_; first <= low_ + spare_; ++first) {
    for (size_t last = first + size - 1; last < (size == 1 ? first + 1 : code_.rows() - high_); ++last) {
      const uint64_t each = held_before(first) * others_after(last);
      const uint64_t middles = size == 1 ? 1 : choose(last - first - 1, size - 2);
      const uint64_t passed = std::min((position - cursor.position) / each, middles);
      cursor.position += passed * each;
      if (passed == middles) continue;
      cursor.middle = middle_of(first, last, passed);
      start_block(cursor, 0, 0);
      while (cursor.position < position) advance(cursor);
      return cursor;
    }
  }
  return cursor;
}

Picks Sums::picks(const Cursor& cursor, const LightSum& sum) const {
  Picks all = unrank(sum.held, low_);
  all.insert(all.end(), cursor.middle.begin(), cursor.middle.end());
  for (const uint32_t row : unrank(sum.other - list_length(low_), high_)) all.push_back(code_.rows() - 1 - row);
  return all;
}

}  // namespace hnstune::min_distance
