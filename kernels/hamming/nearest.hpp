// Keeps the nearest neighbours of one query.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <vector>

namespace hnstune::hamming {

/// Ordered by distance, then by index.
class Neighbour {
 public:
  Neighbour(uint64_t index, uint32_t distance) : key_(uint64_t{distance} << index_bits | index) {}
  [[nodiscard]] uint64_t index() const { return key_ & ((uint64_t{1} << index_bits) - 1); }
  [[nodiscard]] uint32_t distance() const { return key_ >> index_bits; }
  auto operator<=>(const Neighbour&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm

 private:
  static constexpr int index_bits = 43;
  uint64_t key_;
};

class Nearest {
 public:
  explicit Nearest(size_t top) : top_(top) {}

  void offer(Neighbour neighbour) {
    if (heap_.size() == top_) {
      if (heap_.front() < neighbour) return;
      std::pop_heap(heap_.begin(), heap_.end());
      heap_.pop_back();
    }
    heap_.push_back(neighbour);
    std::push_heap(heap_.begin(), heap_.end());
  }

  /// What a vector of a higher index must be nearer than.
  [[nodiscard]] uint32_t limit(uint32_t otherwise) const {
    return heap_.size() == top_ ? heap_.front().distance() : otherwise;
  }

  std::vector<Neighbour> sorted() && {
    std::sort_heap(heap_.begin(), heap_.end());
    return std::move(heap_);
  }

 private:
  size_t top_;
  std::vector<Neighbour> heap_;
};

}  // namespace hnstune::hamming
