// Runs the whole policy of a tuning against recorded timings.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/trial.hpp"

namespace hnstune {

struct ReplayOptions {
  std::string file, strategy = "model";
  std::vector<std::string> priors;
  size_t trials = 100, repeats = 1;
  uint64_t seed = 0;
};

struct Replay {
  std::vector<double> fractions;       ///< of the optimum's speed that each repeat's winner has
  std::vector<double> by_trial;        ///< the mean fraction of the best so far
  std::vector<double> choice_seconds;  ///< that the policy took for each trial, ascending
};

/// `observe` sees each trial, with the share of the repeats that is done.
Replay replay(const ReplayOptions& options, const std::function<void(const Trial&, double done)>& observe);

}  // namespace hnstune
