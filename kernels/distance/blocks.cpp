#include "kernels/distance/blocks.hpp"

namespace hnstune::min_distance {
namespace {

/// The first sieve that differs from `own` in fewer than `limit` bits. A fixed length, unless zero, lets it be
/// unrolled.
template <size_t fixed_words>
[[gnu::noinline]] const uint64_t* next_near(const uint64_t* sieves, const uint64_t* end, const uint64_t* own,
                                            size_t words, int limit) {
  if (fixed_words > 0) words = fixed_words;
#pragma GCC unroll 8
  for (; sieves != end; sieves += words) {
    int ones = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < words; ++i) ones += std::popcount(sieves[i] ^ own[i]);
    if (ones < limit) [[unlikely]]
      break;
  }
  return sieves;
}

}  // namespace

std::optional<LightSum> lightest_sum(const Form& form, size_t sieve_words, const uint64_t* vectors, const Block& block,
                                     const uint64_t* middle, size_t limit) {
  const auto vector = [&, stride = form.stride()](size_t index) { return vectors + index * stride; };
  const auto next = sieve_words == 1 ? next_near<1> : sieve_words == 2 ? next_near<2> : next_near<0>;
  std::vector<uint64_t> sieves(block.others * sieve_words);
  for (size_t other = 0; other < block.others; ++other) {
    for (size_t i = 0; i < sieve_words; ++i)
      sieves[other * sieve_words + i] = vector(block.first_other + other)[i] ^ middle[i];
  }
  const uint64_t* const end = sieves.data() + sieves.size();
  std::optional<LightSum> lightest;
  for (uint32_t held = block.first_held; held < block.first_held + block.held; ++held) {
    for (const uint64_t* at = sieves.data();
         (at = next(at, end, vector(held), sieve_words, static_cast<int>(limit))) != end; at += sieve_words) {
      const auto other = static_cast<uint32_t>(block.first_other + (at - sieves.data()) / sieve_words);
      if (const auto weight = form.weight_below(limit, vector(held), vector(other), middle))
        lightest = {limit = *weight, held, other};
    }
  }
  return lightest;
}

}  // namespace hnstune::min_distance
