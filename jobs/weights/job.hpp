// Enumerates slices of a user's code.
#pragma once

#include "jobs/job.hpp"
#include "kernels/weights/basis.hpp"

namespace hnstune::weights {

struct Job {
  static constexpr const char* name = "weights";

  Basis basis;
  uint64_t first = 0, end = 0;  ///< slices
  int64_t tuned_length = 0;     ///< of the code that the engine's configuration was chosen for
};

/// Reports about ten times a second. On a device, the engine's configuration is adapted to the code.
JobProgress run_job(const Job& job, Engine& engine);

}  // namespace hnstune::weights
