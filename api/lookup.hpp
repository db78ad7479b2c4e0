// The lookup as its three front ends see it: the catalog's rule, plus what the built-in kernels know of themselves.
#pragma once

#include "db/catalog.hpp"
#include "db/export.hpp"
#include "opencl/workload.hpp"

namespace hnstune {

/// A user's kernel may be known by its name alone.
struct KernelRef {
  explicit KernelRef(std::string name);
  explicit KernelRef(std::shared_ptr<const Workload> workload)
      : name(workload->traits().name), workload(std::move(workload)) {}

  std::string name;
  std::shared_ptr<const Workload> workload;
  bool broken = false;  ///< its spec has been edited into one that cannot be read, so no result is current

  /// What results must have been tuned under to count.
  [[nodiscard]] std::string hash(const Catalog& catalog, const DeviceInfo& device) const;
};

/// Nothing only for a kernel that is known by name alone and has no stored plan that fits.
std::optional<Answer> look_up(const Catalog& catalog, const DeviceInfo& device, const KernelRef& kernel,
                              const Shape& shape, Scenario scenario);

/// Without a shape, one answer for each size at which the device was tuned. Without a scenario, the round trip is left
/// out where it has only the default.
std::vector<Answer> look_up_all(const Catalog& catalog, const DeviceInfo& device, const KernelRef& kernel,
                                const Shape& shape, std::optional<Scenario> scenario);

/// The device's own winners for the kernels as they are now.
DeviceResults results_for_export(const Catalog& catalog, const DeviceInfo& device,
                                 const std::function<KernelRef(const Result&)>& kernel_of);

}  // namespace hnstune
