#include "kernels/weights/basis.hpp"

#include <bit>
#include <mutex>

#include "core/parallel.hpp"
#include "core/random.hpp"

namespace hnstune::weights {

Basis arrange(BitMatrix code, uint64_t shards, size_t largest_inner) {
  std::vector<Row>& rows = code.rows;
  // Mixing hides the structure of a systematic form, whose inner rows would all be zero in many columns.
  Random random(0);
  for (size_t i = 0; i < rows.size(); ++i) {
    for (size_t j = 0; j < rows.size(); ++j) {
      if (i != j && random.below(2) == 1) add_row(rows[i], rows[j]);
    }
  }
  const auto odd = std::stable_partition(rows.begin(), rows.end(), [](const Row& row) { return weight(row) % 2 == 0; });
  const size_t odd_rows = odd == rows.end() ? 0 : 1;
  for (auto row = odd; row + static_cast<ptrdiff_t>(odd_rows) < rows.end(); ++row) add_row(*row, rows.back());

  // Sixteen slices a shard keep shards even.
  const size_t for_shards = shards > 1 ? std::bit_width(shards - 1) + 4 : odd_rows;
  const size_t inner = std::min(largest_inner, rows.size() - std::min(for_shards, rows.size()));
  const auto border = rows.begin() + static_cast<ptrdiff_t>(inner);
  return {code.columns, {rows.begin(), border}, {border, rows.end()}};
}

Row combination(std::span<const Row> rows, uint64_t picks, size_t length) {
  Row sum = zero_row(length);
  for (; picks != 0; picks &= picks - 1) add_row(sum, rows[std::countr_zero(picks)]);
  return sum;
}

Counts count_coset(std::span<const Row> rows, const Row& start, size_t length) {
  Counts total(length + 1);
  std::mutex adding;
  parallel_blocks(uint64_t{1} << rows.size(), 1 << 18, [&](uint64_t begin, uint64_t end) {
    Counts counts(length + 1);
    Row word = combination(rows, begin ^ (begin >> 1), length);
    add_row(word, start);
    ++counts[weight(word)];
    const size_t words = word.size();
    for (uint64_t step = begin + 1; step < end; ++step) {
      const uint64_t* row = rows[std::countr_zero(step)].data();
      size_t ones = 0;
      for (size_t i = 0; i < words; ++i) ones += std::popcount(word[i] ^= row[i]);
      ++counts[ones];
    }
    const std::lock_guard lock(adding);
    add_counts(total, counts);
  });
  return total;
}

void add_counts(Counts& to, const Counts& more) {
  for (size_t i = 0; i < to.size(); ++i) to[i] += more.at(i);
}

}  // namespace hnstune::weights
