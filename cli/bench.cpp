// hnstune bench: validate and time one configuration.
#include "cli/commands.hpp"
#include "cli/present.hpp"
#include "core/text.hpp"
#include "tuner/tuning.hpp"

namespace hnstune::cli {
namespace {

struct BenchOptions {
  Selection selection;
  std::vector<std::string> settings;
  bool use_default = false;
  int rounds = 5;
  double timeout = Deadlines{}.run.count();
};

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

Result bench_on(const Instance& instance, const Database& database, const std::shared_ptr<const Workload>& workload,
                const BenchOptions& options) {
  const DeviceInfo& info = instance.info;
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
  if (!tuned && changes.empty() && !options.use_default) {
    fail(Status::no_result, "No winner is stored for {}; run 'hnstune tune', or give --set or --default.",
         workload->traits().name);
  }
  const Shape shape = tuned && answer->match == Match::exact ? answer->shape : workload->shapes(info, asked).front();
  Config config =
      with(tuned && !options.use_default ? answer->result.plan.config : workload->default_config(info, shape), changes);
  if (scenario == Scenario::roundtrip) config = with_transfers(*workload, config);
  const Space space = space_for(*workload, info, shape);
  if (!changes.empty() && space.point(config) && !space.allows(config)) {
    const std::string limit = broken_limit(workload->plan(config), shape, info);
    refuse("{} is not in the space: {}.", to_string(config), limit.empty() ? "these values do not go together" : limit);
  }

  const Descriptor turn = take_turn(instance);
  RemoteDevice device(instance, with_timeout(options.timeout), database, warn);
  DeviceEvaluator evaluator(device, *workload, shape, scenario, 0);
  const bool timed = options.rounds > 0;
  const Bound bound = timed ? evaluator.bound(config) : Bound{};
  const Trial trial =
      timed ? evaluator.time_in_rounds(config, options.rounds) : evaluator.evaluate({config, 0, true, 0});
  if (!trial.ok()) fail(Status::no_result, "{} is {}: {}", to_string(config), to_string(trial.outcome), trial.cause);
  Result result{question_for(info, *workload, shape, scenario),
                workload->work(shape),
                workload->plan(config),
                {},
                timed ? estimate(trial.samples) : Estimate{},
                0,
                false,
                trial.checked,
                trial.clock,
                workload->traits().weak_check,
                bound.ceiling};
  if (timed) result.ceiling_share = bound.seconds / result.time.median;
  return result;
}

void run_bench(Context& context, const BenchOptions& options) {
  const auto workloads = options.selection.workloads();
  if (workloads.empty()) refuse("Name what to time, with --kernel or --spec.");
  const std::vector<Instance> devices = open_devices(context, options.selection.device);
  const Database database = context.read_db();
  Json results = Json::array();
  for (const Instance& device : devices) {
    for (const auto& workload : workloads) {
      const Result result = bench_on(device, database, workload, options);
      results.push_back(result_json(result, device.info.title(), result.question.shape));
      if (!context.json)
        print(fmt::format("{} on {}\n{}", heading(result.question), device.info.title(),
                          facts_text(result_facts(result))));
    }
  }
  if (context.json) print_json({{"results", results}});
}

}  // namespace

void add_bench(CLI::App& app, Context& context) {
  const auto [command, options] = add_command(app, context, "bench", "Check and time one configuration", run_bench);
  add_selection(*command, options->selection);
  command->add_option("--set", options->settings, "KEY=VALUE in place of the stored winner's; may be repeated");
  command->add_flag("--default", options->use_default, "Start from the default configuration, not the winner");
  command->add_option("--rounds", options->rounds, "Rounds of timing, of which the median is reported; 0 only checks")
      ->check(CLI::Range(0, 10000))
      ->capture_default_str();
  add_timeout_option(*command, options->timeout);
}

}  // namespace hnstune::cli
