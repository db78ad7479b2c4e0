// Tunes workloads on devices, sharing one budget among them.
#pragma once

#include "api/selection.hpp"
#include "api/tuning.hpp"

namespace hnstune {

struct TuneObserver {
  TrialObserver trial;  ///< `done` is the share of all the work
  std::function<void(const Tuned&, const DeviceInfo&)> answer;
  /// After the answers of sizes that were tuned together. May be empty.
  std::function<void(const std::vector<Result>&, const DeviceInfo&)> family;
};

/// The shapes of a workload for all that is asked; its own where nothing is.
std::vector<Shape> shapes_to_tune(const Workload& workload, const DeviceInfo& device, const std::vector<Shape>& asked);

/// Several sizes that are asked for are a family. With several devices, one that fails only earns a warning. Returns
/// the worst status.
Status tune(const Database& database, const std::vector<Instance>& devices, const Workloads& workloads,
            const std::vector<Shape>& asked, const TuningOptions& options, const Control& control,
            const TuneObserver& observer);

}  // namespace hnstune
