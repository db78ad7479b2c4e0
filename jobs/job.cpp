#include "jobs/job.hpp"

#include "core/error.hpp"
#include "opencl/pipeline.hpp"

namespace hnstune {

void self_test(const Engine& engine, const Workload& workload, const Shape& shape) {
  Session& session = *engine.session;
  const Config& config = engine.config;
  const auto problem = workload.problem(session, shape, 1);
  Pipeline pipeline(session, problem->prepare(config), parse_transfer(buffers_of(config)));
  pipeline.restore();
  pipeline.poison();
  session.announce(Activity::run);
  pipeline.run();
  if (const auto fault = problem->check()) {
    fail(Status::failed, "{} with {} is wrong on this device ({}); run 'hnstune tune --kernel {} --force'.",
         workload.traits().name, to_string(config), *fault, workload.traits().name);
  }
}

}  // namespace hnstune
