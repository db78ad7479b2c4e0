// The arrays of one run of an HNS kernel, and its launches: the same for a tuning's inputs and for a user's.
#pragma once

#include "kernels/hns/number.hpp"
#include "opencl/host_array.hpp"
#include "opencl/workload.hpp"

namespace hnstune::hns {

/// Whether the configuration runs wide.cl.
bool is_wide(const Config& config);
/// The numbers in one load of the configuration's width.
int64_t lanes_of(const Config& config);

class Batch {
 public:
  Batch(Operation operation, size_t count, Wide factor);

  HostArray<Number> a, b, out;

  /// One part for each of the configuration's chunks. In place, `out` starts as a copy of `a`.
  std::vector<Part> parts(const Workload& workload, const Config& config);
  /// After a run: the lowest index whose input is invalid or whose result does not fit.
  [[nodiscard]] std::optional<size_t> first_bad() const;
  /// After a run of `sum`.
  [[nodiscard]] Wide total() const;

 private:
  /// The small arrays of one part, which parts on different queues must not share.
  struct Chunk {
    size_t first = 0, padded_count = 0;
    HostArray<int32_t> factor{16};
    HostArray<uint32_t> no_fault{1}, fault{1};
    HostArray<uint64_t> zeros{5}, totals{5};
  };

  Chunk& chunk(size_t index);

  Operation operation_;
  Wide factor_;
  std::vector<Chunk> chunks_;
  size_t used_ = 0;
};

}  // namespace hnstune::hns
