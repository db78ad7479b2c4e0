// What measurements imply: the least time that a run can take, and advice for a device.
#pragma once

#include "opencl/workload.hpp"

namespace hnstune {

struct Bound {
  std::string ceiling;  ///< empty where none applies
  double seconds = 0;
};

/// The ceiling that binds. Memory bandwidth applies only to data well beyond the cache.
Bound least_time(const Demand& demand, Scenario scenario, const DeviceInfo& device, const Measured& measured);
/// The name and the rate of the highest entry.
std::pair<std::string, double> highest(const std::map<std::string, double>& rates);
std::vector<std::string> advice(const DeviceInfo& device, const Measured& measured);

}  // namespace hnstune
