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

Result bench(const Instance& instance, const Database& database, const std::shared_ptr<const Workload>& any_workload,
             const BenchOptions& options, const Control& control);

}  // namespace hnstune
