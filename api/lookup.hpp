// The lookup as its three front ends see it: the catalog's rule, plus what the built-in kernels know of themselves.
#pragma once

#include "db/catalog.hpp"
#include "db/export.hpp"
#include "opencl/workload.hpp"

namespace hnstune {

/// A user's kernel may be known by its name alone.
struct KernelRef {
  /// NAME, or NAME@HASH for one of several specs of that name.
  explicit KernelRef(const std::string& text);
  explicit KernelRef(std::shared_ptr<const Workload> workload)
      : name(workload->traits().name), workload(std::move(workload)) {}

  std::string name, hash_start;
  std::shared_ptr<const Workload> workload;
  bool broken = false;  ///< its spec has been edited into one that cannot be read, so no result is current

  /// What results must have been tuned under to count: more than one where specs share the name.
  [[nodiscard]] std::set<std::string> hashes(const Catalog& catalog, const DeviceInfo& device) const;
  /// Other setups count only for a kernel that is known by its name alone.
  [[nodiscard]] bool admits_setup(const Question& stored) const {
    return !workload || stored.holds_for(workload->traits().setup);
  }
  [[nodiscard]] bool is_current(const Question& stored, const Catalog& catalog, const DeviceInfo& device) const {
    return admits_setup(stored) && hashes(catalog, device).contains(stored.hash);
  }
};

/// One version of a kernel on one device, to be asked for many sizes. The catalog and the device must outlive it.
class Lookup {
 public:
  Lookup(const Catalog& catalog, const DeviceInfo& device, const KernelRef& kernel, std::string hash);
  /// Of the version that the name stands for; null if none is stored. Refuses a name that several specs share.
  static std::unique_ptr<Lookup> of(const Catalog& catalog, const DeviceInfo& device, const KernelRef& kernel);

  /// Null for a kernel that is known by its name alone.
  [[nodiscard]] const Workload* workload() const { return workload_.get(); }
  [[nodiscard]] std::optional<Choice> winner(const Shape& shape, Scenario scenario) const;
  /// The winner, or else the default if it is known and safe.
  [[nodiscard]] std::optional<Choice> choose(const Shape& shape, Scenario scenario) const;

 private:
  [[nodiscard]] Query query_for(const Shape& shape, Scenario scenario) const;
  [[nodiscard]] std::shared_ptr<const Plan> replan(const Plan& stored, const Shape& shape) const;

  const Catalog& catalog_;
  const DeviceInfo& device_;
  std::string name_, hash_;
  std::shared_ptr<const Workload> workload_;
  Donors donors_;
  /// By the names of the sizes. Making a built-in kernel's plan takes longer than all the rest of a lookup.
  mutable std::map<std::string, std::map<Config, std::shared_ptr<const Plan>>> plans_;
  mutable std::mutex planning_;
};

/// Nothing where no stored plan fits and the default is unknown or unsafe. Refuses a name that several specs share.
std::optional<Answer> look_up(const Catalog& catalog, const DeviceInfo& device, const KernelRef& kernel,
                              const Shape& shape, Scenario scenario);

/// For each spec of the name. Without a shape, one answer for each size at which the device was tuned. Without a
/// scenario, the round trip is left out where it has only the default.
std::vector<Answer> look_up_all(const Catalog& catalog, const DeviceInfo& device, const KernelRef& kernel,
                                const Shape& shape, std::optional<Scenario> scenario);

/// The result with its plans' steps, which those of 1.0.0 lack. The workload is the one for its device.
Result with_steps(Result result, const Workload& workload);

/// The device's own winners for the kernels as they are now.
DeviceResults results_for_export(const Catalog& catalog, const DeviceInfo& device,
                                 const std::function<KernelRef(const Result&)>& kernel_of);
/// Those winners one by one, under any driver, each with its kernel.
void each_current_winner(const Catalog& catalog, const DeviceInfo& device,
                         const std::function<KernelRef(const Result&)>& kernel_of,
                         const std::function<void(Result, const KernelRef&)>& visit);

}  // namespace hnstune
