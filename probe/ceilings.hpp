// What measurements imply for a run: the least time that each ceiling allows it.
#pragma once

#include "core/measured.hpp"
#include "opencl/workload.hpp"

namespace hnstune {

/// The suites whose figures `bounds_of` looks at, in the order in which they must run.
std::vector<Suite> suites_for(const Demand& demand, Scenario scenario, const DeviceInfo& device);
/// One for each ceiling that applies and is measured, from the one that binds on.
std::vector<Bound> bounds_of(const Demand& demand, Scenario scenario, const DeviceInfo& device,
                             const Measured& measured);
/// The name and the rate of the highest entry.
std::pair<std::string, double> highest(const std::map<std::string, double>& rates);

}  // namespace hnstune
