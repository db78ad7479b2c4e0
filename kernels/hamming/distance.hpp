// Distances between bit vectors on the host, and the nearest neighbours of one query.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace hnstune::hamming {

enum class Metric { hamming, tanimoto };

/// With more, the products of the kernels' exact comparison would pass 32 bits.
constexpr int64_t max_tanimoto_bits = 1 << 14;

/// A fraction, so that ties and thresholds are exact: the bits that differ, among those that either vector has set for
/// Tanimoto, and over 1 for Hamming. Tanimoto's similarity is 1 less this.
struct Distance {
  uint32_t part = 0, whole = 1;

  /// As the kernels have it.
  static Distance from_word(Metric metric, uint32_t word) {
    return metric == Metric::hamming ? Distance{word} : Distance{word & 0xffff, word >> 16};
  }
  [[nodiscard]] uint32_t word(Metric metric) const { return metric == Metric::hamming ? part : whole << 16 | part; }
  [[nodiscard]] double similarity() const { return static_cast<double>(whole - part) / whole; }

  bool operator<(const Distance& other) const { return part * other.whole < other.part * whole; }
  bool operator==(const Distance&) const = default;
};

/// The bytes from one vector to the next are a multiple of 8.
Distance host_distance(Metric metric, const uint8_t* a, const uint8_t* b, size_t stride);
/// What the pairs of at least this similarity are nearer than, and no others.
Distance limit_for_threshold(double threshold, int64_t bits);

/// Ordered by distance, then by index.
struct Neighbour {
  uint64_t index;
  Distance distance;

  bool operator<(const Neighbour& other) const {
    return distance < other.distance || (!(other.distance < distance) && index < other.index);
  }
  bool operator==(const Neighbour&) const = default;
};

class Nearest {
 public:
  explicit Nearest(size_t top) : top_(top) {}

  void offer(const Neighbour& neighbour) {
    if (heap_.size() == top_) {
      if (heap_.front() < neighbour) return;
      std::pop_heap(heap_.begin(), heap_.end());
      heap_.pop_back();
    }
    heap_.push_back(neighbour);
    std::push_heap(heap_.begin(), heap_.end());
  }

  /// What a vector of a higher index must be nearer than.
  [[nodiscard]] Distance limit(Distance otherwise) const {
    return heap_.size() == top_ ? heap_.front().distance : otherwise;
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
