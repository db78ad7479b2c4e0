// At which other sizes a user's winner may be offered, and what stands in for it elsewhere.
#pragma once

#include "api/device_evaluator.hpp"
#include "core/result.hpp"
#include "tuner/search/reach.hpp"

namespace hnstune {

struct Candidate {
  Config config;
  double seconds = 0;
};

/// What such checks have found. It tells of configurations and not of one size, so a family shares it.
struct SizeFindings {
  std::map<std::pair<Config, Shape>, Finding> checks;
  std::map<Config, Shape> anchors;  ///< the size around which each was first checked
};

/// Adds conditions to the result's plans, its checked sizes, and fallbacks from `others`, which are valid and fastest
/// first. No check starts after `seconds`, and what was not checked is not offered. Tells of a failure, and of time
/// running out.
void check_other_sizes(Result& result, const std::vector<Candidate>& others, const Workload& workload,
                       const RemoteDevice& device, DeviceEvaluator& evaluator, double seconds, SizeFindings& findings);

}  // namespace hnstune
