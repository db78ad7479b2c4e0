// Times a kernel over a range of sizes, beside the host.
#pragma once

#include "api/bench.hpp"
#include "api/workspace.hpp"

namespace hnstune {

struct SweepPoint {
  Shape size;
  bool is_tuned = false;
  std::vector<Result> results;  ///< for each scenario that passed
  std::string failure;          ///< of the first that did not
  double host_seconds = 0;      ///< zero where unknown

  /// Zero where unknown.
  [[nodiscard]] double seconds(Scenario scenario) const;
};

struct Sweep {
  std::string host;  ///< what stands for it; empty where nothing does
  std::vector<SweepPoint> points;

  /// The first size from which on the device is the faster, wherever both were timed.
  [[nodiscard]] std::optional<Shape> overtakes(Scenario scenario) const;
};

/// The selection's size is a range. At each size it takes the winner that a lookup gives, or else the default. The host
/// is hnstune's own code for a built-in kernel, and for a user's a CPU device other than this one.
Sweep sweep(const Instance& instance, const Workspace& workspace, const std::shared_ptr<const Workload>& any_workload,
            const BenchOptions& options, const std::function<void(double done, const Shape& size)>& progress);

}  // namespace hnstune
