// Asks a driver for every property that its version and extensions promise.
#pragma once

#include "core/device_info.hpp"
#include "opencl/errors.hpp"

namespace hnstune {

/// Fills the snapshot's properties and failed queries.
void query_properties(cl_platform_id platform, cl_device_id device, Snapshot& snapshot);
/// 120 for "OpenCL C 1.2 PoCL"; zero where there is no version number.
int version_in(const std::string& text);

}  // namespace hnstune
