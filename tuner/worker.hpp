// The worker's side: the only process that loads a driver.
#pragma once

#include "core/json.hpp"
#include "opencl/workload.hpp"

namespace hnstune {

/// What a job on a user's data is given.
struct JobContext {
  std::function<Session&()> session;  ///< opens the device on first use
  std::function<void(const Json&)> report;
};

/// What the worker cannot know by itself.
struct WorkerServices {
  /// A built-in workload by its name, or a user's by its spec file.
  std::function<std::shared_ptr<const Workload>(const std::string& name, const std::string& spec)> workload;
  std::function<Json(const Json& request, const JobContext& context)> job;
};

/// Answers requests until the supervisor goes away. Never outlives the process `parent`.
void serve_supervisor(int parent, const WorkerServices& services);

}  // namespace hnstune
