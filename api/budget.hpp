// How much time, how many trials and how many builders a search gets, and whether a stored one has had them.
#pragma once

#include "opencl/workload.hpp"
#include "tuner/search/policy.hpp"

namespace hnstune {

/// The share of a workload's effort that goes to the resident scenario.
double resident_share(const Workload& workload);
/// `asked` is the user's effort for both scenarios, or all zero.
Budget budget_for(const DeviceInfo& device, const Workload& workload, const Effort& asked, Scenario scenario);
/// Whether searching again with this budget would try nothing more.
bool has_had(const Result& stored, const Budget& budget);
/// How long the winner may be checked at other sizes, after a search that took `spent` seconds.
double seconds_for_other_sizes(const Budget& budget, double spent);

/// How many workers build ahead of this search. `asked` is how many programs the user wants built at once, or zero.
size_t builders_for(const DeviceInfo& device, const Workload& workload, const Brief& brief, size_t asked);

/// What a size that starts from another's results gets of the first size's time, and what meeting the winners gets.
constexpr double follower_share = 0.3, meeting_share = 0.05;
/// The usual budget of such a size. One that was asked for is shared out already.
Budget shortened(Budget budget);

}  // namespace hnstune
