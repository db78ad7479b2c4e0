// Spreads a loop over the host's cores.
#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <optional>
#include <thread>
#include <vector>

namespace hnstune {

/// How many threads a loop gets.
inline size_t host_threads() {
  static const size_t cores = std::clamp(std::thread::hardware_concurrency(), 1U, 16U);
  return cores;
}

/// Calls body(begin, end) for each block of `grain` indices below `count`. Blocks don't depend on the core count.
template <class Body>
void parallel_blocks(size_t count, size_t grain, const Body& body) {
  std::atomic<size_t> next = 0;
  const auto drain = [&] {
    for (size_t begin = 0; (begin = next.fetch_add(grain)) < count;) body(begin, std::min(begin + grain, count));
  };
  std::vector<std::future<void>> helpers;
  for (size_t i = 1; i < std::min(host_threads(), count / grain); ++i)
    helpers.push_back(std::async(std::launch::async, drain));
  drain();
  for (auto& helper : helpers) helper.get();
}

/// The lowest index below `count` that passes the test.
template <class Test>
std::optional<size_t> parallel_find(size_t count, const Test& test) {
  std::atomic<size_t> first = count;
  parallel_blocks(count, 1 << 16, [&](size_t begin, size_t end) {
    if (begin > first) return;
    while (begin < end && !test(begin)) ++begin;
    for (size_t known = first; begin < std::min(end, known) && !first.compare_exchange_weak(known, begin);) continue;
  });
  return first < count ? std::optional<size_t>(first) : std::nullopt;
}

}  // namespace hnstune
