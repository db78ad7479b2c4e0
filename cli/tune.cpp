// hnstune tune: search, validate, store.
#include "cli/commands.hpp"
#include "cli/present.hpp"
#include "cli/progress.hpp"
#include "core/text.hpp"
#include "kernels/table.hpp"
#include "spec/document.hpp"
#include "tuner/runtimes.hpp"
#include "tuner/search/strategy.hpp"
#include "tuner/tuning.hpp"

namespace hnstune::cli {
namespace {

struct TuneOptions {
  Selection selection;
  TuningOptions tuning;
  double timeout = Deadlines{}.run.count();
  bool dry_run = false;
};

struct TuneTask {
  const Instance* device;
  std::shared_ptr<const Workload> workload;
  Shape shape;
};

std::vector<std::shared_ptr<const Workload>> workloads_to_tune(const Selection& selection) {
  return selection.kernels.empty() && selection.spec.empty() ? builtin_workloads() : selection.workloads();
}

void count_spaces(const Context& context, Selection selection) {
  Count total{0, true};
  Json spaces = Json::array();
  const auto add = [&](const std::string& kernel, const Shape& shape, const Space& space,
                       std::vector<Parameter> parameters) {
    parameters.insert(parameters.begin(), space.parameters.begin(), space.parameters.end());
    Json& listed = spaces.emplace_back(Json{{"kernel", kernel}, {"size", shape}})["parameters"];
    for (const Parameter& p : parameters)
      listed.push_back({{"name", p.name}, {"values", p.values}, {"needs_build", p.needs_build}});
    const Count count = space.count();
    total = {total.amount + count.amount, total.exact && count.exact};
  };
  const Shape asked = parse_shape(selection.size);
  const bool has_builtins = !selection.kernels.empty() || selection.spec.empty();
  if (!selection.spec.empty()) {
    const std::string file = std::exchange(selection.spec, "");
    const spec::Document document(file);
    std::for_each(document.warnings.begin(), document.warnings.end(), warn);
    add(file, document.shape(asked), document.space(document.shape(asked)), {});
  }
  if (has_builtins) {
    const auto workloads = workloads_to_tune(selection);
    for (const Instance& device : open_devices(context, selection.device)) {
      for (const auto& workload : workloads) {
        for (const Shape& shape : workload->shapes(device.info, asked))
          add(workload->traits().name, shape, space_for(*workload, device.info, shape), workload->transfers());
      }
    }
  }
  const Json amount = total.amount < 0x1p63 ? Json(std::llround(total.amount)) : Json(total.amount);
  if (context.json) return print_json({{"configurations", amount}, {"exact", total.exact}, {"spaces", spaces}});
  print(fmt::format("{}{} configurations\n", total.exact ? "" : "about ", dump(amount)));
}

/// Prints one answer, or for --json adds it to `results`.
void show_tuned(Context& context, const Tuned& tuned, const DeviceInfo& device, Json& results) {
  if (tuned.result) {
    results.push_back(result_json(*tuned.result, device.title(), tuned.question.shape));
    results.back()["reused"] = tuned.was_stored;
    if (context.json) return;
    print(fmt::format("{} on {}{}\n{}", heading(tuned.question), device.title(),
                      tuned.was_stored ? " (stored, and still current)" : "", facts_text(result_facts(*tuned.result))));
    const Facts worth = worth_facts(*tuned.result);
    return print(worth.empty()
                     ? "\n"
                     : "  Each value's rate, as a share of the winner's (~: with other settings changed too):\n" +
                           facts_text(worth) + '\n');
  }
  std::map<std::string, int64_t> counts;
  for (const auto& [config, trial] : tuned.trials) ++counts[to_string(trial.outcome)];
  ProgressBar::erase();
  spdlog::error(
      "hnstune: No configuration of {} is valid on {} ({}); 'hnstune trials' has the causes, of which one is: {}",
      heading(tuned.question), device.title(), outcome_counts(counts),
      tuned.trials.empty() ? "none fits the device" : tuned.trials.begin()->second.cause);
  context.status = Status::no_result;
}

void run_tune(Context& context, const TuneOptions& options) {
  if (options.dry_run) return count_spaces(context, options.selection);
  const Shape asked = parse_shape(options.selection.size);
  const auto workloads = workloads_to_tune(options.selection);
  const Database database = context.write_db();
  const std::vector<Snapshot> snapshots = find_devices(database);
  database.save_probe(host_name(), snapshots);
  const std::vector<Instance> devices = usable_devices(snapshots, options.selection.device);
  std::vector<TuneTask> tasks;
  double total_weight = 0;
  for (const Instance& device : devices) {
    for (const auto& workload : workloads) {
      for (const Shape& shape : workload->shapes(device.info, asked)) {
        tasks.push_back({&device, workload, shape});
        total_weight += workload->weight(shape);
      }
    }
  }

  ProgressBar bar;
  Json results = Json::array();
  double done_before = 0;
  for (const Instance& instance : devices) {
    const Descriptor turn = take_turn(instance);
    RemoteDevice device(instance, with_timeout(options.timeout), database, warn);
    for (const TuneTask& task : tasks) {
      if (task.device != &instance) continue;
      const double share = task.workload->weight(task.shape) / total_weight;
      TuningOptions tuning = options.tuning;
      tuning.effort.seconds *= share;
      const auto on_trial = [&](const Question& question, const Trial& trial, double done) {
        spdlog::debug("{} {}: {} {} (built in {:.2f} s)", question.kernel, to_string(trial.config),
                      to_string(trial.outcome), trial.ok() ? duration_text(trial.seconds()) : first_line(trial.cause),
                      trial.build_seconds);
        bar.show(done_before + share * done, heading(question));
      };
      try {
        for (const Tuned& tuned : tune(device, database, *task.workload, task.shape, tuning, {on_trial, warn}))
          show_tuned(context, tuned, instance.info, results);
      } catch (const Error& error) {
        if (devices.size() == 1) throw;
        warn(fmt::format("Device {} is given up: {}", instance.index, error.what()));
        context.status = error.status();
        break;
      }
      done_before += share;
    }
  }
  if (context.json) print_json({{"results", results}});
}

}  // namespace

void add_tune(CLI::App& app, Context& context) {
  const auto [command, options] =
      add_command(app, context, "tune", "Search, check and store the fastest settings", run_tune);
  add_selection(*command, options->selection, false);
  command->add_option("--budget", options->tuning.effort.seconds, "Seconds for the whole search")->check(above_zero());
  command->add_option("--max-trials", options->tuning.effort.trials, "Candidates for each kernel, size and scenario")
      ->check(above_zero());
  add_timeout_option(*command, options->timeout);
  command->add_option("--seed", options->tuning.seed, "Of the search and the inputs");
  command->add_option("--strategy", options->tuning.strategy, "How to search; model unless a spec says otherwise")
      ->check(CLI::IsMember(std::vector<std::string>(strategy_names.begin(), strategy_names.end())));
  command->add_flag("--force", options->tuning.force, "Search afresh, whatever is stored");
  command->add_flag("--dry-run", options->dry_run, "Only count the configurations");
}

}  // namespace hnstune::cli
