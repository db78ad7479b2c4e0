#include "kernels/distance/blocks.hpp"

namespace hnstune::min_distance {
namespace {

/// The first of `words` that differs from `word` in fewer than `limit` bits.
[[gnu::noinline]] const uint64_t* next_near(const uint64_t* words, const uint64_t* end, uint64_t word, int limit) {
#pragma GCC unroll 8
  for (; words != end; ++words) {
    if (std::popcount(*words ^ word) < limit) [[unlikely]]
      break;
  }
  return words;
}

}  // namespace

std::optional<LightSum> lightest_sum(const Form& form, const uint64_t* vectors, const Block& block,
                                     const uint64_t* middle, size_t limit) {
  const auto vector = [&, stride = form.stride()](uint32_t index) { return vectors + index * stride; };
  // The host's sieve is a vector's first word.
  std::vector<uint64_t> sieves(block.others);
  for (uint32_t i = 0; i < block.others; ++i) sieves[i] = *vector(block.first_other + i) ^ *middle;
  const uint64_t* const end = sieves.data() + sieves.size();
  std::optional<LightSum> lightest;
  for (uint32_t held = block.first_held; held < block.first_held + block.held; ++held) {
    for (const uint64_t* at = sieves.data(); (at = next_near(at, end, *vector(held), static_cast<int>(limit))) != end;
         ++at) {
      const auto other = static_cast<uint32_t>(block.first_other + (at - sieves.data()));
      if (const auto weight = form.weight_below(limit, vector(held), vector(other), middle))
        lightest = {limit = *weight, held, other};
    }
  }
  return lightest;
}

}  // namespace hnstune::min_distance
