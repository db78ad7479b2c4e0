// All sums of a number of rows, in an order that is the same on every device, as blocks for distance.cl.
//
//   rows of a sum    | `low` of them |  first ... the middle ... last  | `high` of them |
//
// One list has every sum of `low` rows, by its last row, and another every sum of `high` rows, by its first from the
// end. So those that go with a middle are the start of each list. A sum's position is its number in that order.
#pragma once

#include "jobs/distance/systematic.hpp"
#include "opencl/host_array.hpp"

namespace hnstune::min_distance {

/// Exact up to 2^64 - 1, which stands for any more.
uint64_t binomial(size_t n, size_t k);

class Sums {
 public:
  /// Goes through the blocks.
  struct Cursor {
    uint64_t position = 0;  ///< of the block's first sum
    Picks middle;           ///< empty after the last block
    Block block;
  };

  Sums(const Systematic& code, size_t rows);

  /// Both lists, and the kernel's spare vectors.
  [[nodiscard]] HostArray<uint64_t> vectors() const;
  [[nodiscard]] uint32_t longest_run() const { return run_; }
  /// At the first block that starts at this position or later.
  [[nodiscard]] Cursor at(uint64_t position) const;
  void advance(Cursor& cursor) const;
  [[nodiscard]] Picks picks(const Cursor& cursor, const LightSum& sum) const;

 private:
  [[nodiscard]] uint64_t choose(size_t n, size_t k) const { return binomials_[n * (rows_ + 1) + k]; }
  [[nodiscard]] uint64_t list_length(size_t rows) const { return choose(spare_ + rows, rows); }
  [[nodiscard]] uint64_t held_before(size_t first) const { return choose(first, low_); }
  [[nodiscard]] uint64_t others_after(size_t last) const { return choose(code_.rows() - 1 - last, high_); }
  /// The combination of this rank, where those with a lower last element come first.
  [[nodiscard]] Picks unrank(uint64_t rank, size_t size) const;
  [[nodiscard]] Picks middle_of(size_t first, size_t last, uint64_t rank) const;
  void next_middle(Picks& middle) const;
  void start_block(Cursor& cursor, uint32_t held, uint32_t other) const;
  void fill_list(uint64_t* list, size_t rows, bool from_the_end) const;

  const Systematic& code_;
  size_t rows_, spare_;  ///< in a sum, and not in it
  size_t low_ = 0, high_ = 0;
  uint32_t run_;
  std::vector<uint64_t> binomials_;
};

}  // namespace hnstune::min_distance
