// The arrays of one run of the Hamming kernels: the same for a tuning's vectors and for a user's.
#pragma once

#include "formats/vector_file.hpp"
#include "opencl/host_array.hpp"
#include "opencl/workload.hpp"

namespace hnstune::hamming {

struct Hit {
  uint32_t query, index, distance;
};

/// The bytes from one vector to the next: whole words of the configuration, and whole 64-bit words for the host.
size_t stride_for(const Config& config, int64_t bits);
uint32_t host_distance(const uint8_t* a, const uint8_t* b, size_t stride);

/// The most vectors that one run may compare with `queries`, so that its 32-bit count of hits cannot wrap.
constexpr size_t most_vectors_in_a_run(size_t queries) { return UINT32_MAX / queries; }

/// Room for vectors and queries. A run takes the first `vector_count` and `query_count` of them.
class Scan {
 public:
  Scan(int64_t bits, size_t stride, size_t most_vectors, size_t most_queries);

  const int64_t bits;
  const size_t stride;
  HostArray<uint8_t> vectors, queries;
  size_t vector_count, query_count;

  /// Fills `distances`, query by query.
  Part all_distances(const Workload& workload, const Config& config);
  HostArray<uint32_t> distances;

  /// Finds the pairs nearer than their query's entry in `limits`. With `top`, limits fall as the scan goes on, and the
  /// hits are a superset of the `top` nearest.
  Part near_pairs(const Workload& workload, const Config& config, size_t top);
  HostArray<uint32_t> limits;
  /// Vectors that earlier runs took, which tells how tight the limits are already.
  size_t vectors_before = 0;
  /// Nothing if there were more than fit.
  [[nodiscard]] std::optional<std::span<const Hit>> hits() const;

  /// What the plan's rules read of the counts.
  [[nodiscard]] Config values() const;

 private:
  HostArray<uint32_t> last_limits_, none_{1}, found_{1};
  HostArray<Hit> hits_;
};

}  // namespace hnstune::hamming
