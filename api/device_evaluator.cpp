#include "api/device_evaluator.hpp"

#include "core/os/host.hpp"
#include "core/text.hpp"
#include "tuner/search/policy.hpp"

namespace hnstune {
namespace {

/// Ceilings are measured, and a kernel may beat a microbenchmark, but not by this factor.
constexpr double beyond_belief = 1.5;
/// A program that takes this share of its first build again has not come from a cache.
constexpr double uncached_share = 0.7;

/// A worker that was lost to the reference is no candidate's fault, and ends the search.
void rethrow_unless_candidates(const remote::WorkerLost& lost) {
  if (!lost.culprit.empty())
    fail(Status::no_result, "Nothing can be checked, because {} fails: {}.", lost.culprit, lost.what());
}

/// Every further build would fail too, and none should be remembered for that.
void stop_if_disk_is_full(const Trial& failure) {
  if (failure.outcome != Outcome::build_failed && failure.outcome != Outcome::crashed) return;
  if (const auto folder = os::full_scratch_folder())
    fail(Status::failed, "The driver has no room to build in {}; free some disk space, and run again.",
         folder->string());
  if (blame_for(failure) == Blame::full_disk)
    fail(Status::failed, "The driver cannot write its files ({}); free some disk space, and run again.",
         first_line(failure.cause));
}

}  // namespace

void DeviceEvaluator::examine() {
  if (workload_.traits().needs_judge && !device_.control().judge) {
    refuse("{} has a Checker, so only a program that answers for it can run it; tune it from there.",
           workload_.traits().spec);
  }
  try {
    for (const std::string& warning : device_.call(remote::Examine{problem_})) device_.control().warn(warning);
  } catch (const remote::WorkerLost& lost) {
    stop_if_disk_is_full({.outcome = lost.outcome, .cause = lost.what()});
    rethrow_unless_candidates(lost);  // Otherwise it was the default's build, which its trial will show.
  } catch (const Error& error) {
    if (error.status() == Status::no_result)
      stop_if_disk_is_full({.outcome = Outcome::build_failed, .cause = error.what()});
    throw;
  }
}

Trial DeviceEvaluator::ask_worker(const Request& request) {
  const bool by_events = scenario_ == Scenario::resident && device_.events_are_true();
  const bool was_binding = device_.group_limit_binds();
  try {
    const remote::Evaluation reply =
        device_.call(remote::Evaluate{problem_, scenario_, request, by_events, was_binding});
    if (reply.damaged) device_.replace_worker();
    if (!reply.over_group_limit || !was_binding) return reply.trial;
    device_.doubt_group_limit();
    return device_.group_limit_binds() ? reply.trial : ask_worker(request);
  } catch (const remote::WorkerLost& lost) {
    Trial trial{request.config, lost.outcome, {}, lost.what()};
    stop_if_disk_is_full(trial);
    rethrow_unless_candidates(lost);
    return trial;
  }
}

Trial DeviceEvaluator::evaluate(const Request& request) {
  const auto attempt = [&] {
    Trial trial = ask_worker(request);
    stop_if_disk_is_full(trial);
    if (trial.ok() && request.samples > 0) judge_plausibility(trial);
    return trial;
  };
  Trial trial = attempt();
  // What has passed before may have met a worker that others had worn out, as by leaking the device's memory.
  const bool has_passed = !request.check || request.fresh;
  const bool by_driver = trial.outcome == Outcome::launch_failed || trial.outcome == Outcome::implausible;
  if (has_passed && by_driver && blame_for(trial) == Blame::unclear) trial = attempt();
  if (trial.ok() && build_workers_ > 1 && !request.fresh) {
    const bool built_ahead = !note_program(request.config) && ahead_seconds_ > 0;
    if (built_ahead && trial.build_seconds > uncached_share * ahead_seconds_) build_workers_ = 1;
  }
  return trial;
}

bool DeviceEvaluator::note_program(const Config& config) {
  return built_.insert(resolve(workload_.plan(config, problem_.shape), problem_.shape).options).second;
}

void DeviceEvaluator::announce(const std::vector<Config>& configs) {
  std::vector<remote::Build> builds;
  for (const Config& config : configs) {
    if (configs.size() > 1 && note_program(config)) builds.push_back({problem_, config});
  }
  const Stopwatch watch;
  if (builds.size() > 1) device_.build_ahead(builds);
  ahead_seconds_ = builds.size() > 1 ? watch.seconds() : 0;
}

Trial DeviceEvaluator::time_in_rounds(const Config& config, int rounds) {
  Trial first = evaluate({config});
  std::vector<double> timings{first.seconds()};
  first.samples.clear();
  while (first.ok() && std::ssize(first.samples) < rounds) {
    const Stopwatch watch;
    while (timings.empty() ||
           (watch.seconds() < telling_seconds / rounds && timings.size() < most_watched_rounds / rounds)) {
      Trial again = evaluate({config, 0, false});
      if (!again.ok()) return again;
      timings.push_back(again.seconds());
    }
    first.samples.push_back(median(std::exchange(timings, {})));
  }
  return first;
}

Bound DeviceEvaluator::bound(const Config& config) {
  const Demand demand = workload_.demand(config, problem_.shape);
  if (demand.bytes_in + demand.bytes_out + demand.popcounts == 0) return {};
  return least_time(demand, scenario_, device_.info(), device_.ceilings());
}

Plan DeviceEvaluator::inspected_plan(const Config& config) {
  try {
    return device_.call(remote::InspectPlan{problem_, config});
  } catch (const Error& error) {
    device_.control().warn(
        fmt::format("The plan of {} may lack extensions that it needs: {}", to_string(config), error.what()));
    return workload_.plan(config, problem_.shape);
  }
}

void DeviceEvaluator::judge_plausibility(Trial& trial) {
  const auto too_fast = [&] { return bound(trial.config).seconds > beyond_belief * trial.seconds(); };
  if (trial.fastest() <= 0) {
    trial.cause = "the driver reported a time of zero";
    device_.replace_worker();
  } else if (too_fast() && (!device_.doubt_ceilings() || too_fast())) {
    const Bound broken = bound(trial.config);
    trial.cause = fmt::format("{:.1f} times the measured {}", broken.seconds / trial.seconds(), broken.ceiling);
  }
  if (!trial.cause.empty()) trial.outcome = Outcome::implausible;
}

}  // namespace hnstune
