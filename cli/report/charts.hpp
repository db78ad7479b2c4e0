// The figures of searches and of a device's curves. Each is nothing where it would be mostly empty.
#pragma once

#include "cli/report/contents.hpp"

namespace hnstune::cli {

/// The current results of one kernel on one device, in the order of their sizes.
std::string rate_against_size(const std::vector<const Result*>& results);
/// Each valid trial's rate in order, and the best so far.
std::string search_progress(const Searched& searched);
/// The rate with each value of each parameter as a share of the winner's, with its interval.
std::string parameter_effects(const Result& result);
/// The best rate of each pair of values of two parameters, as a share of the best of all.
std::string heat_map(const Searched& searched);
/// Bandwidth and latency against the working set.
std::string memory_curves(const Measured& measured);

}  // namespace hnstune::cli
