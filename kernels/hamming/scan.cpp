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
      last_limits_(most_queries),
      zeros_(most_queries * (bits + 1)),
      tally_(zeros_.size()) {}

Launch Scan::launch_for(const Plan& plan, size_t count) const {
  return resolve(plan, {{"n", count}, {"bits", bits}, {"queries", query_count}});
}

Part Scan::all_distances(Session& session, const Workload& workload, const Config& config) {
  const Plan plan = workload.plan(config);
  const cl::Kernel kernel = session.kernel(workload.traits().source, launch_for(plan, 1).options, "all_distances");
  if (distances.size() == 0) distances = HostArray<uint32_t>(vectors.size() / stride * limits.size());
  return {{{"vectors", vectors.bytes(), {}}, {"queries", queries.bytes(), {}}, {"distances", {}, distances.bytes()}},
          [this, plan, kernel](Launcher& launcher, const std::vector<cl::Buffer>& buffers) {
            const Launch launch = launch_for(plan, vector_count);
            launcher.launch(kernel, launch.global, launch.local, buffers[0], buffers[1],
                            static_cast<cl_uint>(vector_count), static_cast<cl_uint>(query_count), buffers[2]);
          }};
}

Part Scan::near_pairs(Session& session, const Workload& workload, const Config& config, size_t top) {
  const Plan plan = workload.plan(config);
  const std::string options = launch_for(plan, 1).options;
  const cl::Kernel near = session.kernel(workload.traits().source, options, "near_pairs");
  const cl::Kernel tighten = session.kernel(workload.traits().source, options, "tighten");
  // Each round takes seven times the vectors before it, and so adds about 7 * top hits to a query. Ten rounds are 2^30.
  const size_t first_round = std::max<size_t>(64, 2 * top);
  const size_t expected = top == 0 ? 1 << 20 : std::max<size_t>(limits.size() * (first_round + 70 * top), 1 << 16);
  if (hits_.size() == 0)
    hits_ = HostArray<Hit>(std::min({expected, vectors.size() / stride * limits.size(), size_t{1} << 23}));
  const auto enqueue = [=, this](Launcher& launcher, const std::vector<cl::Buffer>& buffers) {
    const auto queries_now = static_cast<cl_uint>(query_count);
    for (size_t first = 0, end = 0; first < vector_count; first = end) {
      end =
          top == 0 ? vector_count : std::min(vector_count, first + std::max(first_round, 7 * (vectors_before + first)));
      const Launch launch = launch_for(plan, end - first);
      launcher.launch(near, launch.global, launch.local, buffers[0], buffers[1], static_cast<cl_uint>(first),
                      static_cast<cl_uint>(end), queries_now, buffers[2], buffers[3], buffers[4], buffers[5],
                      static_cast<cl_uint>(hits_.size()));
      if (end == vector_count) break;
      launcher.launch(tighten, {round_up<int64_t>(queries_now, 64)}, {}, buffers[2], buffers[3], queries_now,
                      static_cast<cl_uint>(top));
    }
  };
  return {{{"vectors", vectors.bytes(), {}},
           {"queries", queries.bytes(), {}},
           {"limits", limits.bytes(), last_limits_.bytes()},
           {"tally", zeros_.bytes(), tally_.bytes()},
           {"found", none_.bytes(), found_.bytes()},
           {"hits", {}, hits_.bytes()}},
          enqueue};
}

std::optional<std::span<const Hit>> Scan::hits() const {
  if (found_[0] > hits_.size()) return std::nullopt;
  return hits_.span().first(found_[0]);
}

}  // namespace hnstune::hamming
