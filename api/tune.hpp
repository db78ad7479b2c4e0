// Tunes workloads on devices, sharing one budget among them.
#pragma once

#include "api/selection.hpp"
#include "api/tuning.hpp"

namespace hnstune {

struct TuneObserver {
  TrialObserver trial;  ///< `done` is the share of all the work
  std::function<void(const Tuned&, const DeviceInfo&)> answer;
};

/// With several devices, one that fails only earns a warning. Returns the worst status.
Status tune(const Database& database, const std::vector<Instance>& devices, const Workloads& workloads,
            const Shape& asked, const TuningOptions& options, const Control& control, const TuneObserver& observer);

}  // namespace hnstune
