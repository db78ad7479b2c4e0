// Finds the devices of the loaded runtimes, and turns their properties into identities and limits.
#pragma once

#include "core/device_info.hpp"
#include "opencl/errors.hpp"

namespace hnstune {

/// In the loader's order, which gives the ordinals.
std::vector<cl::Device> loaded_devices();
/// All of them described, and the platforms that have none.
HostSurvey survey_loaded();
/// Leaves the host, the index and the runtime for the caller.
Snapshot describe_device(cl_device_id device);

}  // namespace hnstune
