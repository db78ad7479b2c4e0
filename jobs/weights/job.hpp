// Enumerates slices of a user's code.
#pragma once

#include "jobs/job.hpp"
#include "kernels/weights/basis.hpp"

namespace hnstune::weights {

struct Stride {
  uint64_t slices = 0;  ///< whole ones done since the first, of which `counts` are the counts
  Counts counts;
  JobTotals totals;  ///< with the part of a slice that is under way
};

/// Counts the slices from `first` to `end`, and reports about ten times a second. On a device, the engine's
/// configuration is adapted to the code; `tuned_length` is the length that it was chosen for.
Stride run_job(const Basis& basis, uint64_t first, uint64_t end, Engine& engine, int64_t tuned_length,
               const std::function<void(const Stride&)>& report);

}  // namespace hnstune::weights
