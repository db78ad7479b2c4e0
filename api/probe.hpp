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
  std::function<void(double done, const std::string& kernel)> building;
  /// With the measurements that are stored, if it was not measured now.
  std::function<void(const Snapshot&, const std::optional<Measured>&)> device;
};

/// Stores what it finds. Returns `failed` if a device could not be measured, and `no_device` if none is usable.
Status probe(const Workspace& workspace, const ProbeOptions& options, const ProbeObserver& observer);

}  // namespace hnstune
