// What a driver says of each kernel, and which memory flags work.
#pragma once

#include "opencl/pipeline.hpp"
#include "opencl/workload.hpp"

namespace hnstune {

/// clGetKernelWorkGroupInfo for the workload's default configuration, or "error" with the cause.
Properties inspect_kernel(Session& session, const Workload& workload);
/// Sends data through a kernel and back with each transfer strategy and access flag: "ok", or what went wrong.
std::map<std::string, std::string> try_memory_flags(Session& session);
/// Whether the driver runs, correctly, a work-group that CL_KERNEL_WORK_GROUP_SIZE forbids. It may abort instead.
bool understates_group_limit(Session& session);

}  // namespace hnstune
