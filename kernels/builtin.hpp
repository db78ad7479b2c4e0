// What the built-in workloads share.
#pragma once

#include "opencl/workload.hpp"

namespace hnstune {

/// A program has `first`, or `variants` if it defines VARIANT. Winners of 1.0.0 came from `first` alone, and hold for
/// as long as that stays as it is; so the variants are hashed apart, as the setup.
struct Sources {
  std::string first, variants;
};

/// What stands in front of every built-in kernel.
std::string common_source();

/// `revision` stands for the host's side of the definition: raise it when parameters or layouts change their meaning.
Traits builtin_traits(const std::string& name, const Sources& sources, int revision, const std::string& width_parameter,
                      int time_factor = 1);

/// Powers of two, the widest group, and three warps. With `driver_may_choose`, zero stands for the driver's choice.
Parameter work_group_parameter(const DeviceInfo& device, bool driver_may_choose);
/// The largest power of two up to `wanted` that the device allows.
int64_t group_up_to(const DeviceInfo& device, int64_t wanted);
/// The rule for one work-item for each `per_item` of `count`, and the local size of the configuration's `work_group`.
void set_launch_rules(Plan& plan, int64_t per_item, const Rule& count = "n");

/// Refuses a shape with a name that `limits` lacks, or a number above its limit.
void check_shape(const std::string& kernel, const Shape& shape, const Shape& limits);

}  // namespace hnstune
