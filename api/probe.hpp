// What each device reports, and really does.
#pragma once

#include "api/devices.hpp"
#include "core/error.hpp"

namespace hnstune {

struct ProbeOptions {
  std::string device = "all";
  bool measure = false;
  bool brief = false;  ///< nothing is built or tried, and what an earlier probe found of that stands
  Seconds timeout = survey_deadline;
};

struct ProbeObserver {
  std::function<void(double done, const std::string& activity)> working;
  /// With the measurements that are stored, if it was not measured now.
  std::function<void(const Snapshot&, const std::optional<Measured>&)> device;
  std::function<void(const std::vector<IdlePlatform>&)> idle;
};

/// Stores what it finds, if it can. Returns `failed` if a device could not be measured in full, and `no_device` if none
/// is usable.
Status probe(const Workspace& workspace, const ProbeOptions& options, const ProbeObserver& observer);

}  // namespace hnstune
