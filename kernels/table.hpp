// The built-in workloads.
#pragma once

#include "opencl/workload.hpp"

namespace hnstune {

const std::vector<std::shared_ptr<const Workload>>& builtin_workloads();
/// Null if no built-in has this name.
std::shared_ptr<const Workload> find_builtin(const std::string& name);

}  // namespace hnstune
