// What `weights`, `hamming` and `hns` share: choosing where and how a job runs, and running it in a worker.
#pragma once

#include "cli/commands.hpp"
#include "jobs/job.hpp"
#include "tuner/worker.hpp"

namespace hnstune::cli {

struct JobOptions {
  std::string device = "0", engine = "auto", output;
};

void add_job_options(CLI::App& command, JobOptions& options);

struct Placement {
  std::optional<Instance> device;  ///< nothing for the host
  Config config;
  Shape tuned_shape;
  std::string origin;  ///< of the configuration
};

/// The device, with its stored winner for the nearest shape or else the workload's guess; or the host for a tiny job.
Placement place_job(const Context& context, const JobOptions& options, bool tiny, const std::string& kernel,
                    const Shape& shape);

/// Has a worker do `request`, and says what ran at what rate. Results go to the output file, or to standard output.
/// Returns the worker's reply.
Json run_job(const Placement& placement, const JobOptions& options, Json request, const std::string& unit,
             const Supervisor::Listener& listener = {});

// In the worker.
Json run_job_in_worker(const Json& request, const JobContext& context);
JobTotals weights_in_worker(const Json& request, Engine& engine, const JobContext& context, Json& reply);
JobTotals hamming_in_worker(const Json& request, Engine& engine, const JobContext& context, Json& reply);
JobTotals hns_in_worker(const Json& request, Engine& engine, const JobContext& context, Json& reply);

}  // namespace hnstune::cli
