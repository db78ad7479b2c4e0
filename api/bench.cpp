#include "api/bench.hpp"

#include <fmt/ranges.h>

#include "api/device_evaluator.hpp"
#include "api/devices.hpp"
#include "core/text.hpp"
#include "tuner/search/policy.hpp"

namespace hnstune {
namespace {

Config parse_settings(const std::vector<std::string>& settings, const std::vector<Parameter>& parameters) {
  Config config;
  for (const std::string& setting : settings) {
    const size_t equals = setting.find('=');
    std::vector<std::string> known;
    for (const Parameter& parameter : parameters) {
      known.push_back(parameter.name);
      if (equals == std::string::npos || parameter.name != setting.substr(0, equals)) continue;
      const auto value = std::find_if(parameter.values.begin(), parameter.values.end(),
                                      [&](const Value& v) { return to_string(v) == setting.substr(equals + 1); });
      if (value == parameter.values.end())
        refuse("{} is not in the space; {} takes {}.", excerpt(setting), parameter.name,
               to_string(make_list(parameter.values)));
      config[parameter.name] = *value;
    }
    if (!config.contains(setting.substr(0, equals)))
      refuse("{} is not KEY=VALUE with a key among {}.", excerpt(setting), fmt::join(known, ", "));
  }
  return config;
}

}  // namespace

BenchSubject bench_subject(const DeviceInfo& info, const Database& database,
                           const std::shared_ptr<const Workload>& workload, const BenchOptions& options,
                           const Notify& warn) {
  const Shape asked = parse_shape(options.selection.size);
  std::vector<Parameter> parameters = workload->space(info, workload->shapes(info, asked).back()).parameters;
  const std::vector<Parameter> transfers = workload->transfers();
  parameters.insert(parameters.end(), transfers.begin(), transfers.end());
  const Config changes = parse_settings(options.settings, parameters);
  const bool moves_data =
      std::any_of(transfers.begin(), transfers.end(), [&](const Parameter& p) { return changes.contains(p.name); });
  const Scenario scenario =
      options.selection.chosen_scenario().value_or(moves_data ? Scenario::roundtrip : Scenario::resident);
  if (moves_data && scenario == Scenario::resident)
    refuse("Buffer settings show only in the roundtrip scenario; leave out --scenario.");

  const auto answer =
      look_up(load_catalog(database, workload->traits().name), info, KernelRef(workload), asked, scenario);
  const bool tuned = answer && answer->match != Match::only_default;
  const Shape shape = tuned && answer->match == Match::exact ? answer->shape : workload->shapes(info, asked).front();
  const Space space = space_for(*workload, info, shape);
  const Config usual = with(workload->default_config(info, shape), changes);
  // A winner from before the variants lacks their parameters.
  Config config = tuned && !options.use_default ? with(usual, with(answer->result.plan.config, changes)) : usual;
  // Settings of one variant of a built-in kernel may not go with the winner of another.
  if (workload->traits().spec.empty() && !changes.empty() && !space.allows(config) && space.allows(usual)) {
    warn("These settings do not go with the winner's others, so they change the default.");
    config = usual;
  }
  if (scenario == Scenario::roundtrip) config = with_transfers(*workload, config);
  if (!changes.empty() && space.point(config) && !space.allows(config))
    refuse("{} is not in the space: {}.", to_string(config), why_excluded(*workload, info, config, shape));
  workload->require_runnable(info, shape);
  return {config, shape, scenario, tuned && !options.use_default};
}

Result time_subject(RemoteDevice& device, const Workload& workload, const BenchSubject& subject, int rounds,
                    double seconds) {
  const auto& [config, shape, scenario, is_tuned] = subject;
  DeviceEvaluator evaluator(device, workload, shape, scenario, 0);
  evaluator.examine();
  const bool timed = rounds > 0;
  if (timed) evaluator.bounds(config);  // They are measured now, and not between two rounds.
  const Trial trial =
      timed ? evaluator.time_in_rounds(config, rounds, seconds) : evaluator.evaluate({config, 0, true, 0});
  if (!trial.ok()) fail(Status::no_result, "{} is {}: {}", to_string(config), to_string(trial.outcome), trial.cause);
  Result result{
      .question = question_for(device.info(), workload, shape, scenario),
      .work = workload.work(shape),
      .plan = workload.traits().spec.empty() ? workload.plan(config, shape) : evaluator.inspected_plan(config),
      .time = timed ? estimate(trial.samples) : Estimate{},
      .checked = trial.checked,
      .clock = trial.clock,
      .weak_check = workload.traits().weak_check,
      .checked_sizes = {shape}};
  if (timed) evaluator.hold_against_ceilings(result);
  return result;
}

Result bench(const Instance& instance, const Database& database, const std::shared_ptr<const Workload>& any_workload,
             const BenchOptions& options, const Control& control) {
  const auto workload = on_device(any_workload, instance.info);
  const BenchSubject subject = bench_subject(instance.info, database, workload, options, control.warn);
  if (!subject.is_tuned && options.settings.empty() && !options.use_default) {
    fail(Status::no_result, "No winner is stored for {}; run 'hnstune tune', or give --set or --default.",
         workload->traits().name);
  }
  const os::HostLock turn = take_turn(instance, control);
  RemoteDevice device(instance, options.timeout, database, control);
  return time_subject(device, *workload, subject, options.rounds, telling_seconds);
}

}  // namespace hnstune
