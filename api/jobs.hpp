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

/// A worker for one job, or for several that build on each other.
class JobWorker {
 public:
  JobWorker(const Placement& placement, int output_fd, const Control& control)
      : placement_(placement),
        device_(placement.device.value_or(Instance{})),
        control_(control),
        worker_(device_.runtime, control, output_fd) {}

  template <class Job>
  JobReply run(const Job& job, const std::function<void(const JobProgress&)>& observe) {
    // Reading and writing may wait on a pipe for as long as its other end likes.
    const remote::Deadlines deadlines{.prepare = Seconds(1e9), .run = Seconds(300)};
    JobReply reply = worker_.call(device_, RunJob<Job>{job, placement_.device.has_value(), placement_.config},
                                  deadlines, [&](const Json& report) { observe(report); });
    for (const std::string& warning : reply.end.warnings) control_.warn(warning);
    return reply;
  }

 private:
  const Placement& placement_;
  Instance device_;
  const Control& control_;
  remote::Supervisor worker_;
};

}  // namespace hnstune
