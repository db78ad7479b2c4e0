#include "api/budget.hpp"

namespace hnstune {
namespace {

/// For an element-wise kernel. CPU runtimes take several times as long to build.
constexpr double usual_gpu_seconds = 4.25, usual_cpu_seconds = 11.7;
/// A little more time is not worth another search.
constexpr double nearly = 0.9;
/// Checks at other sizes get this share of a budget that was asked for, and as much on top of the usual one.
constexpr double other_sizes_share = 0.2;
constexpr double other_sizes_least = 3, other_sizes_most = 30;
/// A near size's leaders and their neighbours hold most winners, so the strategy only looks for a better region.
constexpr int64_t follower_strategy_trials = 20;

}  // namespace

double resident_share(const Workload& workload) { return workload.transfers().empty() ? 1 : 0.75; }

Budget budget_for(const DeviceInfo& device, const Workload& workload, const Effort& asked, Scenario scenario) {
  const Traits& traits = workload.traits();
  Effort effort = asked.seconds > 0 || asked.trials > 0 ? asked : traits.effort;
  const bool resident = scenario == Scenario::resident;
  if (effort.seconds > 0 || effort.trials > 0) {
    effort.seconds *= resident ? resident_share(workload) : 1 - resident_share(workload);
    if (!traits.right_at_every_size) effort.seconds *= 1 - other_sizes_share;
    return {effort, true};
  }
  const double unit = device.is_cpu() ? usual_cpu_seconds : usual_gpu_seconds;
  return {{resident ? unit * traits.time_factor : unit}, false, traits.strategy_trials};
}

Budget shortened(Budget budget) {
  if (budget.asked) return budget;
  budget.effort.seconds *= follower_share;
  budget.watched_seconds /= 2;
  budget.strategy_trials = std::min(budget.strategy_trials, follower_strategy_trials);
  return budget;
}

double seconds_for_other_sizes(const Budget& budget, double spent) {
  const double seconds = budget.effort.seconds;
  if (seconds == 0) return other_sizes_most;
  if (budget.asked) return std::max(seconds / (1 - other_sizes_share) - spent, other_sizes_least);
  return std::clamp(other_sizes_share * seconds, other_sizes_least, other_sizes_most);
}

bool has_had(const Result& stored, const Budget& budget) {
  int64_t tried = 0;
  for (const auto& outcome : stored.trials) tried += outcome.second;
  const Effort& wanted = budget.effort;
  if (stored.exhaustive || (wanted.trials > 0 && tried >= wanted.trials)) return true;
  // A usual search may end long before its time, which one that was asked for does not.
  const bool as_thorough = stored.out_of_time || (!budget.asked && stored.effort.trials == 0);
  return as_thorough && wanted.seconds > 0 && stored.effort.seconds >= nearly * wanted.seconds;
}

}  // namespace hnstune
