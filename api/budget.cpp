#include "api/budget.hpp"

#include "core/os/host.hpp"

namespace hnstune {
namespace {

/// For an element-wise kernel. CPU runtimes take several times as long to build.
constexpr double usual_gpu_seconds = 4.25, usual_cpu_seconds = 11.7;
/// A little more time is not worth another search.
constexpr double nearly = 0.9;
/// Checks at other sizes get this share of a budget that was asked for, and as much on top of the usual one.
constexpr double other_sizes_share = 0.2;
/// The least is what a few of them take with their builds.
constexpr double other_sizes_least_on_cpu = 3, other_sizes_least_on_gpu = 1, other_sizes_most = 30;
/// A near size's leaders and their neighbours hold most winners, so the strategy only looks for a better region.
constexpr int64_t follower_strategy_trials = 20;
/// Starting a builder takes as long as some builds, so a search of fewer new trials does without.
constexpr int64_t fewest_trials_for_builders = 8;
/// With more under way, the strategy would choose without knowing the latest results.
constexpr int64_t most_builders = 32;
/// Generously, for a compiler or a GPU's context.
constexpr int64_t bytes_a_builder = 1 << 29;

}  // namespace

double resident_share(const Workload& workload) {
  return workload.transfers().empty() ? 1 : 1 - workload.traits().round_trip_share;
}

Budget budget_for(const DeviceInfo& device, const Workload& workload, const Effort& asked, Scenario scenario) {
  const Traits& traits = workload.traits();
  Effort effort = asked.seconds > 0 || asked.trials > 0 ? asked : traits.effort;
  const bool resident = scenario == Scenario::resident;
  const double least = device.is_cpu() ? other_sizes_least_on_cpu : other_sizes_least_on_gpu;
  if (effort.seconds > 0 || effort.trials > 0) {
    effort.seconds *= resident ? resident_share(workload) : 1 - resident_share(workload);
    if (traits.has_sizes && !traits.right_at_every_size) effort.seconds *= 1 - other_sizes_share;
    return {.effort = effort, .asked = true, .least_for_other_sizes = least};
  }
  const double unit = device.is_cpu() ? usual_cpu_seconds : usual_gpu_seconds;
  return {{resident ? unit * traits.time_factor : unit}, false, traits.strategy_trials, telling_seconds, least};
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
  if (budget.asked) return std::max(seconds / (1 - other_sizes_share) - spent, budget.least_for_other_sizes);
  return std::clamp(other_sizes_share * seconds, budget.least_for_other_sizes, other_sizes_most);
}

size_t builders_for(const DeviceInfo& device, const Workload& workload, const Brief& brief, size_t asked) {
  if (asked > 0) return asked == 1 ? 0 : asked;
  const int64_t enough = std::ssize(brief.inherited.trials) + fewest_trials_for_builders;
  const int64_t trials = brief.budget.effort.trials;
  if ((trials > 0 && trials < enough) || std::ssize(brief.space.list(enough).points) < enough) return 0;
  const int64_t cores = os::usable_cores();
  // The data may be there three times: as it is, as it was, and as it should be.
  const int64_t data =
      3 * memory_bytes(workload.plan(brief.default_config.value_or(Config{}), brief.shape), brief.shape);
  // On a CPU they take turns with the timings. Elsewhere the worker that times keeps a core.
  const int64_t idle = device.is_cpu() && cores > 1 ? cores : cores - 1;
  return std::clamp<int64_t>(
      std::min(idle, (std::min(device.global_bytes, os::usable_memory_bytes()) - data) / bytes_a_builder), 0,
      most_builders);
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
