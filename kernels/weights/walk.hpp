// A code laid out for the kernel, and its launches: the same for a tuning's code and for a user's.
#pragma once

#include "kernels/weights/fold.hpp"
#include "kernels/weights/settings.hpp"
#include "opencl/host_array.hpp"
#include "opencl/workload.hpp"

namespace hnstune::weights {

/// The kernel's table of rows for one word type and fold depth.
struct Table {
  Table(const Basis& basis, const Settings& settings);

  Fold fold;
  int64_t words;
  HostArray<uint8_t> bytes;
};

/// Work-item i takes the i-th of the equal cosets that make up the slices, in order.
class Walk {
 public:
  /// `config` must fit the basis. The basis and the table must outlive the walk.
  Walk(const Config& config, const Basis& basis, const Table& table);

  /// The logarithm of the codewords that one work-item counts.
  [[nodiscard]] size_t item_bits() const { return item_bits_; }
  [[nodiscard]] uint64_t items() const { return uint64_t{1} << (basis_.dimension() - item_bits_); }
  /// All its work-items. The plan's variables `first` and `amount` pick fewer.
  [[nodiscard]] Part part(const Workload& workload, const HostArray<uint64_t>& zeros,
                          const HostArray<uint64_t>& totals) const;
  /// What one work-item must count.
  [[nodiscard]] Counts count_on_host(uint64_t item) const;

 private:
  const Basis& basis_;
  const Table& table_;
  Config config_;
  size_t item_bits_;
};

}  // namespace hnstune::weights
