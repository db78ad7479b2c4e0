// Takes the proofs of minimum distances forward: shares the time out, picks the engine, and tells of the bounds.
#pragma once

#include "api/job_runner.hpp"
#include "jobs/distance/records.hpp"

namespace hnstune::min_distance {

struct Orders {
  std::string device, engine;  ///< auto, device or host
  double seconds = INFINITY;
  bool only_words = false;  ///< leaves alone all but those whose distance is known without a word
  /// Hears several times a second how far the step to the next bound has come.
  std::function<void(double done, const std::string& bounds)> show;
};

/// "dx = 12", or "10 <= dx <= 12".
std::string bounds_text(const char* name, size_t lower, size_t upper);

/// Until all are finished or the time is up. The cheapest step of any code comes first. Returns what ran where.
std::list<JobRunner::Site> search_distances(const Workspace& workspace, const Orders& orders, Codes& codes,
                                            Checkpoint& checkpoint);

}  // namespace hnstune::min_distance
