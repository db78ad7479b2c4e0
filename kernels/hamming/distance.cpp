#include "kernels/hamming/distance.hpp"

#include <bit>
#include <cstring>

namespace hnstune::hamming {

Distance host_distance(Metric metric, const uint8_t* a, const uint8_t* b, size_t stride) {
  uint32_t differing = 0;
  uint32_t either = 0;
  for (size_t at = 0; at < stride; at += 8) {
    uint64_t x = 0;
    uint64_t y = 0;
    std::memcpy(&x, a + at, 8);
    std::memcpy(&y, b + at, 8);
    differing += std::popcount(x ^ y);
    if (metric == Metric::tanimoto) either += std::popcount(x | y);
  }
  return metric == Metric::hamming ? Distance{differing} : either == 0 ? Distance{1, 1} : Distance{differing, either};
}

Distance limit_for_threshold(double threshold, int64_t bits) {
  Distance limit{2, 1};
  for (uint32_t whole = 1; whole <= bits; ++whole) {
    // Rounded as the threshold was, a fraction is equal to it where its decimal is.
    Distance below{static_cast<uint32_t>((1 - threshold) * whole), whole};
    while (below.part <= whole && below.similarity() >= threshold) ++below.part;
    limit = std::min(limit, below);
  }
  return limit;
}

}  // namespace hnstune::hamming
