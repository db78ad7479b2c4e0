#include "kernels/hamming/scan.hpp"

#include <bit>
#include <cstring>

#include "opencl/word.hpp"

namespace hnstune::hamming {

size_t stride_for(const Config& config, int64_t bits) {
  return round_up(bits, std::max<int64_t>(Word(text(config, "word")).bits(), 64)) / 8;
}

uint32_t host_distance(const uint8_t* a, const uint8_t* b, size_t stride) {
  uint32_t distance = 0;
  for (size_t at = 0; at < stride; at += 8) {
    uint64_t x = 0;
    uint64_t y = 0;
    std::memcpy(&x, a + at, 8);
    std::memcpy(&y, b + at, 8);
    distance += std::popcount(x ^ y);
  }
  return distance;
}

Scan::Scan(int64_t bits, size_t stride, size_t most_vectors, size_t most_queries)
    : bits(bits),
      stride(stride),
      vectors(most_vectors * stride),
      queries(most_queries * stride),
      vector_count(most_vectors),
      query_count(most_queries),
      limits(most_queries),
      last_limits_(most_queries) {}

Config Scan::values() const {
  return {{"n", static_cast<int64_t>(vector_count)},
          {"bits", bits},
          {"queries", static_cast<int64_t>(query_count)},
          {"before", static_cast<int64_t>(vectors_before)}};
}

Part Scan::all_distances(const Workload& workload, const Config& config) {
  if (distances.size() == 0) distances = HostArray<uint32_t>(vectors.size() / stride * limits.size());
  return {workload.plan(config, {}),
          values(),
          {{"vectors", vectors.bytes(), {}}, {"queries", queries.bytes(), {}}, {"distances", {}, distances.bytes()}}};
}

Part Scan::near_pairs(const Workload& workload, const Config& config, size_t top) {
  const Shape search{{"top", top}};
  Part part{workload.plan(config, search), with(values(), as_values(search))};
  if (hits_.size() == 0) hits_ = HostArray<Hit>(unroll(part.plan, part.values).memory.back().bytes / sizeof(Hit));
  part.values["capacity"] = static_cast<int64_t>(hits_.size());
  part.arrays = {{"vectors", vectors.bytes(), {}},
                 {"queries", queries.bytes(), {}},
                 {"limits", limits.bytes(), last_limits_.bytes()},
                 {"found", none_.bytes(), found_.bytes()},
                 {"hits", {}, hits_.bytes()}};
  return part;
}

std::optional<std::span<const Hit>> Scan::hits() const {
  if (found_[0] > hits_.size()) return std::nullopt;
  return hits_.span().first(found_[0]);
}

}  // namespace hnstune::hamming
