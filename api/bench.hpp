// Checks and times one configuration, and stores nothing of it.
#pragma once

#include "api/remote_device.hpp"
#include "api/selection.hpp"

namespace hnstune {

struct BenchOptions {
  Selection selection;
  std::vector<std::string> settings;  ///< KEY=VALUE, in place of the stored winner's
  bool use_default = false;
  int rounds = 5;  ///< zero only checks
  Seconds timeout = remote::Deadlines{}.run;
};

/// What is to be timed.
struct BenchSubject {
  Config config;
  Shape shape;
  Scenario scenario = Scenario::resident;
  bool is_tuned = false;  ///< it started from a stored winner, and not from the default
};

/// Needs no driver. Refuses settings and sizes that cannot run. The workload must be `on_device`.
BenchSubject bench_subject(const DeviceInfo& info, const Database& database,
                           const std::shared_ptr<const Workload>& workload, const BenchOptions& options,
                           const Notify& warn);
/// Spreads its rounds over about `seconds`. Throws `no_result` if it is not right.
Result time_subject(RemoteDevice& device, const Workload& workload, const BenchSubject& subject, int rounds,
                    double seconds);

/// Both, with the device's turn taken. Without a winner it wants settings, or to be told to take the default.
Result bench(const Instance& instance, const Database& database, const std::shared_ptr<const Workload>& any_workload,
             const BenchOptions& options, const Control& control);

}  // namespace hnstune
