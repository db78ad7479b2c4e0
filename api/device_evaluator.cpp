#include "api/device_evaluator.hpp"

#include <fmt/ranges.h>

#include <set>

#include "core/os/host.hpp"
#include "core/text.hpp"
#include "tuner/search/policy.hpp"

namespace hnstune {
namespace {

/// Ceilings are measured, and a kernel may beat a microbenchmark, as by writing past the cache, but not by this factor.
constexpr double beyond_belief = 2;
/// Programs that take this share of their first builds again, and so many seconds in all, do not come from a cache.
constexpr double uncached_share = 0.7, uncached_seconds = 5;
/// A run is stopped at this multiple of the leader's time, plus what stopping costs and what a stall may take.
constexpr double hopeless_factor = 20, longest_stall = 1;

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
    const Stopwatch watch;
    for (const std::string& warning : device_.call(remote::Examine{problem_})) device_.control().warn(warning);
    restart_seconds_ = watch.seconds();
  } catch (const remote::WorkerLost& lost) {
    stop_if_disk_is_full({.outcome = lost.outcome, .cause = lost.what()});
    rethrow_unless_candidates(lost);  // Otherwise it was the default's build, which its trial will show.
  } catch (const Error& error) {
    if (error.status() == Status::no_result)
      stop_if_disk_is_full({.outcome = Outcome::build_failed, .cause = error.what()});
    throw;
  }
}

Trial DeviceEvaluator::ask_worker(const Request& request, Seconds patience) {
  const bool by_events = scenario_ == Scenario::resident && device_.events_are_true();
  const bool was_binding = device_.group_limit_binds();
  try {
    const remote::Evaluation reply =
        device_.call(remote::Evaluate{problem_, scenario_, request, by_events, was_binding}, patience);
    if (reply.damaged) device_.replace_worker();
    if (!reply.over_group_limit || !was_binding) return reply.trial;
    device_.doubt_group_limit();
    return device_.group_limit_binds() ? reply.trial : ask_worker(request, patience);
  } catch (const remote::WorkerLost& lost) {
    Trial trial{request.config, lost.outcome, {}, lost.what()};
    stop_if_disk_is_full(trial);
    if (patience < device_.timeout() && lost.in_run) {
      if (!lost.culprit.empty()) return ask_worker(request, Seconds::max());  // The reference may take longer.
      trial.cause += std::string(stopped_early) + duration_text(request.best_seconds);
    }
    rethrow_unless_candidates(lost);
    return trial;
  }
}

Trial DeviceEvaluator::run_trial(const Request& request, Seconds patience) {
  const auto attempt = [&] {
    Trial trial = ask_worker(request, patience);
    stop_if_disk_is_full(trial);
    if (trial.ok() && request.samples > 0) judge_plausibility(trial);
    return trial;
  };
  Trial trial = attempt();
  // What has passed before may have met a worker that others had worn out, as by leaking the device's memory.
  const bool has_passed = !request.check || request.fresh;
  const bool by_driver = trial.outcome == Outcome::launch_failed || trial.outcome == Outcome::implausible;
  if (has_passed && by_driver && blame_for(trial) == Blame::unclear) trial = attempt();
  return trial;
}

Trial DeviceEvaluator::first_trial(const Request& request) {
  const std::string& key = build_key(request.config, problem_.shape);
  const bool compiled = device_.builders().is_built(key);
  const Builders::Built ahead = device_.builders().take(key);
  // A runtime that may still be compiling at the launch gets the whole timeout.
  const bool may_stop = request.may_give_up() && (compiled || !device_.info().is_cpu());
  const Seconds patience(hopeless_factor * request.best_seconds + restart_seconds_ + longest_stall + ahead.seconds);
  Trial trial =
      ahead.timed_out
          ? Trial{request.config, Outcome::timeout, {}, remote::overdue(Activity::build, remote::Deadlines{}.build)}
          : run_trial(request, may_stop ? patience : Seconds::max());
  if (ahead.seconds == 0) return trial;
  built_ahead_seconds_ += ahead.seconds;
  built_again_seconds_ += trial.build_seconds;
  trial.build_seconds += ahead.seconds;
  trial.ahead_seconds = ahead.seconds / static_cast<double>(std::max<size_t>(builders_, 1));
  if (built_again_seconds_ > std::max(uncached_seconds, uncached_share * built_ahead_seconds_)) builders_ = 0;
  return trial;
}

Trial DeviceEvaluator::evaluate(const Request& request) {
  if (!request.check || scenario_ != Scenario::resident) return run_trial(request, Seconds::max());
  // Where no builder has room for it, the worker builds it.
  while (!prepare(request.config, request.fresh) &&
         device_.builders().is_building(build_key(request.config, request.fresh.value_or(problem_.shape))))
    wait();
  return request.fresh ? run_trial(request, Seconds::max()) : first_trial(request);
}

const std::string& DeviceEvaluator::build_key(const Config& config, const Shape& shape) {
  std::string& key = build_keys_[{config, shape}];
  if (!key.empty()) return key;
  const Schedule schedule = unroll_if_possible(workload_.plan(config, shape), shape);
  std::set<std::string> forms;
  for (const Command& command : schedule.commands) {
    if (command.kind == Step::Kind::launch)
      forms.insert(device_.info().is_cpu() ? compiled_form(command) : std::to_string(command.program));
  }
  return key = digest(fmt::format("{} {} {}", problem_.kernel.hash, schedule.options, forms));
}

void DeviceEvaluator::build_ahead(size_t builders, const std::vector<Config>& first) {
  builders_ = builders;
  for (auto config = first.begin(); config != first.end() && has_room(); ++config) prepare(*config, {});
  if (!first.empty()) device_.builders().warm_up(builders, build_key(first[0], problem_.shape), {problem_, first[0]});
}

bool DeviceEvaluator::prepare(const Config& config, const std::optional<Shape>& fresh) {
  Builders& builders = device_.builders();
  if (builders_ == 0 || builders.cannot_start()) return true;
  const std::string& key = build_key(config, fresh.value_or(problem_.shape));
  if (!builders.is_built(key) && !builders.is_building(key) && has_room())
    builders.start(key, {fresh ? remote::fresh_problem(problem_, *fresh) : problem_, config});
  return builders.is_built(key);
}

Trial DeviceEvaluator::time_in_rounds(const Config& config, int rounds, double seconds) {
  Trial first = evaluate({config});
  std::vector<double> timings{first.seconds()};
  first.samples.clear();
  while (first.ok() && std::ssize(first.samples) < rounds) {
    const Stopwatch watch;
    while (timings.empty() || (watch.seconds() < seconds / rounds && timings.size() < most_watched_rounds / rounds)) {
      Trial again = evaluate({config, 0, false});
      if (!again.ok()) return again;
      timings.push_back(again.seconds());
    }
    first.samples.push_back(median(std::exchange(timings, {})));
  }
  return first;
}

std::vector<Bound> DeviceEvaluator::bounds(const Config& config) {
  return device_.ceilings().bounds(workload_.demand(config, problem_.shape), scenario_);
}

void DeviceEvaluator::hold_against_ceilings(Result& result) {
  result.set_bounds(bounds(result.plan.config));
  if (result.beats_ceiling() &&
      device_.ceilings().doubt(workload_.demand(result.plan.config, problem_.shape), scenario_))
    result.set_bounds(bounds(result.plan.config));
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
  const auto broken_bound = [&]() -> std::optional<Bound> {
    for (const Bound& bound : bounds(trial.config)) {
      if (bound.is_firm && bound.seconds() > beyond_belief * trial.seconds()) return bound;
    }
    return std::nullopt;
  };
  if (trial.fastest() <= 0) {
    trial.cause = "the driver reported a time of zero";
    device_.replace_worker();
  } else if (broken_bound()) {
    device_.ceilings().doubt(workload_.demand(trial.config, problem_.shape), scenario_);
    if (const auto broken = broken_bound())
      trial.cause = fmt::format("{:.1f} times the measured {}{}", broken->seconds() / trial.seconds(), broken->ceiling,
                                workload_.traits().spec.empty() ? "" : "; lower the spec's Bytes if a run moves fewer");
  }
  if (!trial.cause.empty()) trial.outcome = Outcome::implausible;
}

}  // namespace hnstune
