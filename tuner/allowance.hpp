// How much time and how many trials a search gets.
#pragma once

#include "opencl/workload.hpp"

namespace hnstune {

/// The limits of one search. Without an explicit effort, time is what mostly ends it.
struct Allowance {
  Effort effort;
  bool asked = false;
  int64_t search_trials = 0;  ///< that the strategy gets where nothing was asked
};

/// `asked` is the user's effort for both scenarios, or all zero.
Allowance allowance_for(const DeviceInfo& device, const Workload& workload, const Shape& shape, const Effort& asked,
                        Scenario scenario);
/// Whether a search that had one effort need not be repeated for the other.
bool covers(const Effort& had, const Effort& wanted);

}  // namespace hnstune
