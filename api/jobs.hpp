// Chooses where and how a job on a user's data runs, and has a worker run it.
#pragma once

#include "api/workspace.hpp"
#include "jobs/messages.hpp"
#include "tuner/remote/supervisor.hpp"

namespace hnstune {

struct Placement {
  std::optional<Instance> device;  ///< nothing for the host
  Config config;
  Shape tuned_shape;
  std::string origin;  ///< of the configuration
};

/// The device, with its stored winner for the nearest shape or else the workload's guess.
Placement place_job(const Workspace& workspace, const std::string& device, const std::string& kernel,
                    const Shape& shape);

template <class Job>
JobReply run_in_worker(const Job& job, const Placement& placement, int output_fd, const Control& control,
                       const std::function<void(const JobProgress&)>& observe) {
  // Reading and writing may wait on a pipe for as long as its other end likes.
  const remote::Deadlines deadlines{.prepare = Seconds(1e9), .run = Seconds(300)};
  const Instance device = placement.device.value_or(Instance{});
  JobReply reply = remote::Supervisor(device.runtime, control, output_fd)
                       .call(device, RunJob<Job>{job, placement.device.has_value(), placement.config}, deadlines,
                             [&](const Json& report) { observe(report); });
  for (const std::string& warning : reply.end.warnings) control.warn(warning);
  return reply;
}

}  // namespace hnstune
