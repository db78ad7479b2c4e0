// The data of distance.cl, and the same search on the host.
#pragma once

#include <bit>
#include <optional>
#include <span>
#include <vector>

#include "core/shape.hpp"

namespace hnstune::min_distance {

/// The longest run of a block. A GPU's team then takes a fraction of a millisecond, and a core's cache holds both runs.
constexpr uint32_t longest_run = 8192;
constexpr size_t spare_vectors = 16;
constexpr int64_t max_sieve_bits = 1 << 14;

/// The parts of a vector, in 64-bit words.
struct Form {
  size_t weighed = 1, labels = 0;

  /// Keeps a sieve of any length aligned for the kernel's widest load.
  [[nodiscard]] size_t stride() const { return weighed + labels == 1 ? 1 : round_up<size_t>(weighed + labels, 2); }
  /// Of the sum of some vectors, if that is below the limit and the sum counts.
  template <class... Vectors>
  [[nodiscard]] std::optional<size_t> weight_below(size_t limit, const Vectors*... vectors) const {
    size_t weight = 0;
    for (size_t i = 0; i < weighed && weight < limit; ++i) weight += std::popcount((vectors[i] ^ ...));
    if (weight >= limit) return std::nullopt;
    bool counts = labels == 0;
    for (size_t i = weighed; i < weighed + labels; ++i) counts = counts || (vectors[i] ^ ...) != 0;
    return counts ? std::optional(weight) : std::nullopt;
  }
  /// As the plan's variables.
  [[nodiscard]] Shape values() const {
    return {{"stride", 2 * stride()}, {"weighed", 2 * weighed}, {"labels", 2 * labels}};
  }
};

struct Block {
  uint32_t first_held = 0, held = 0, first_other = 0, others = 0;

  [[nodiscard]] uint64_t sums() const { return uint64_t{held} * others; }
};

struct LightSum {
  size_t weight = 0;
  uint32_t held = 0, other = 0;  ///< among all vectors
};

/// The first of the lightest sums of a block, if it is below the limit.
std::optional<LightSum> lightest_sum(const Form& form, size_t sieve_words, const uint64_t* vectors, const Block& block,
                                     const uint64_t* middle, size_t limit);

/// What the kernel leaves: `examined`, and a `Count` for each weight.
struct Tally {
  struct Count {
    uint32_t sums = 0, last_block = 0;
  };

  static size_t words(size_t limit) { return 1 + limit; }
  [[nodiscard]] uint64_t examined() const { return data[0]; }
  [[nodiscard]] Count of_weight(size_t weight) const { return std::bit_cast<Count>(data[1 + weight]); }

  std::span<const uint64_t> data;
};

}  // namespace hnstune::min_distance
