// hnstune tune: search, validate, store.
#include "api/tune.hpp"

#include "cli/commands.hpp"
#include "cli/link.hpp"
#include "cli/progress.hpp"
#include "cli/tune_output.hpp"
#include "core/text.hpp"
#include "kernels/table.hpp"
#include "spec/document.hpp"
#include "tuner/search/strategy.hpp"

namespace hnstune::cli {
namespace {

struct TuneOptions {
  std::string device = "0";
  std::vector<std::string> kernels, specs, sizes;
  TuningOptions tuning;
  bool dry_run = false, details = false;

  [[nodiscard]] std::vector<Shape> asked() const {
    std::vector<Shape> shapes(sizes.size());
    std::transform(sizes.begin(), sizes.end(), shapes.begin(), parse_shape);
    return shapes;
  }
};

/// The built-in kernels named, then the specs; without either, all built-in kernels.
Workloads workloads_to_tune(std::vector<std::string> kernels, const std::vector<std::string>& specs) {
  if (kernels.empty() && specs.empty()) return builtin_workloads();
  Workloads own;
  for (const std::string& spec : specs) std::erase(kernels, own.emplace_back(load_spec(spec, warn))->traits().name);
  Workloads all = Selection{.kernels = kernels}.workloads(warn);
  all.insert(all.end(), own.begin(), own.end());
  return all;
}

/// In a space with more values than a spec may list one by one, a range is given by its ends.
Json parameters_json(const std::vector<Parameter>& parameters) {
  size_t values = 0;
  for (const Parameter& p : parameters) values += p.values.size();
  Json listed = Json::array();
  for (const Parameter& p : parameters) {
    Json& entry = listed.emplace_back(Json{{"name", p.name}, {"needs_build", p.needs_build}});
    if (const auto range = p.values.progression(); range && values > spec::max_listed_values) {
      entry["range"] = {{"first", range->first}, {"last", p.values.back()}, {"step", range->step}};
    } else {
      entry["values"] = std::vector<Value>(p.values.begin(), p.values.end());
    }
  }
  return listed;
}

void count_spaces(const Context& context, const TuneOptions& options) {
  constexpr double largest = std::numeric_limits<double>::max();
  Count total;
  Json spaces = Json::array();
  const auto add = [&](const std::string& kernel, const Shape& shape, const Space& space,
                       std::vector<Parameter> parameters) {
    parameters.insert(parameters.begin(), space.parameters.begin(), space.parameters.end());
    if (context.json)
      spaces.push_back({{"kernel", kernel}, {"size", shape}, {"parameters", parameters_json(parameters)}});
    const Count count = space.count();
    total = {std::min(total.amount + count.amount, largest), total.exact && count.exact,
             total.gave_up || count.gave_up};
    return count.gave_up ? 1 : count.amount;
  };
  const std::vector<Shape> asked = options.asked();
  const auto add_spec = [&](const std::string& file, const spec::Document& document) {
    std::for_each(document.warnings.begin(), document.warnings.end(), warn);
    for (const Shape& one : !asked.empty()            ? asked
                            : document.family.empty() ? std::vector<Shape>(1)
                                                      : document.family) {
      const Shape shape = document.shape(one);
      if (add(file, shape, document.space(shape), {}) == 0 && !document.emptying_condition(shape).empty())
        warn(document.emptying_condition(shape) + ".");
    }
  };
  for (const std::string& file : options.specs) {
    if (const spec::Document document(file); document.properties.empty()) {
      add_spec(file, document);
      continue;
    }
    for (const Instance& device : open_devices(context, options.device))
      add_spec(file, spec::Document(file, &device.info));
  }
  if (!options.kernels.empty() || options.specs.empty()) {
    const auto workloads = workloads_to_tune(options.kernels, {});
    for (const Instance& device : open_devices(context, options.device, workloads)) {
      for (const auto& workload : workloads) {
        for (const Shape& shape : shapes_to_tune(*workload, device.info, asked))
          add(workload->traits().name, shape, space_for(*workload, device.info, shape), workload->transfers());
      }
    }
  }
  const Json amount = total.amount < 0x1p63 ? Json(std::llround(total.amount)) : Json(total.amount);
  if (context.json) {
    return print_json({{"configurations", total.gave_up && total.amount == 0 ? Json() : amount},
                       {"exact", total.exact},
                       {"gave_up", total.gave_up},
                       {"spaces", std::move(spaces)}});
  }
  if (total.gave_up) {
    print("The count gave up before it found a valid configuration, though there may be some; narrow the values.\n");
    if (total.amount == 0) return;
  }
  const char* qualifier = total.exact ? "" : total.gave_up || total.amount == largest ? "at least " : "about ";
  print(fmt::format("{}{} configurations\n", qualifier, dump(amount)));
}

void run_tune(Context& context, const TuneOptions& options) {
  if (options.dry_run) return count_spaces(context, options);
  const std::vector<Shape> asked = options.asked();
  const Workloads workloads = workloads_to_tune(options.kernels, options.specs);
  const Database database = context.write_db();
  std::vector<Snapshot> snapshots = find_devices(database, context.control);
  try_new_units(database, snapshots, options.device, workloads, context.control);
  const auto devices = usable_devices(snapshots, options.device, context.control);
  ProgressBar bar;
  TuneOutput output(context.json, options.details);
  const TuneObserver observer{
      [&](const Question& question, const Trial& trial, double done) {
        spdlog::debug("{} {}: {} {} (built in {:.2f} s)", question.kernel, printable(to_string(trial.config)),
                      to_string(trial.outcome),
                      trial.ok() ? duration_text(trial.seconds()) : printable(first_line(trial.cause)),
                      trial.build_seconds);
        Json row = trial;
        row.update({{"kernel", question.kernel}, {"size", question.shape}, {"scenario", question.scenario}});
        send_event("trial", {{"trial", row}});
        bar.show(done, heading(question));
      },
      std::bind_front(&TuneOutput::add, &output), std::bind_front(&TuneOutput::add_family, &output)};
  context.status = tune(database, devices, workloads, asked, options.tuning, context.control, observer);
  output.finish();
}

}  // namespace

void add_tune(CLI::App& app, Context& context) {
  const auto [command, options] =
      add_command(app, context, "tune", "Search, check and store the fastest settings", run_tune);
  add_device_option(*command, options->device);
  command->add_option("--kernel", options->kernels, "A kernel's name; may be repeated");
  command->add_option("SPEC,--spec", options->specs, "Specs (T1 files) of your own kernels");
  command->add_option("--size", options->sizes, "One number, or named ones such as n=500,k=32; repeat it for a family")
      ->allow_extra_args(false);
  command->add_option("--budget", options->tuning.effort.seconds, "Seconds for the whole search")->check(above_zero());
  command->add_option("--max-trials", options->tuning.effort.trials, "Candidates for each kernel, size and scenario")
      ->check(above_zero());
  add_timeout_option(*command, options->tuning.timeout);
  command
      ->add_option("--build-workers", options->tuning.build_workers,
                   "Programs to build at once; else as suits the device")
      ->check(CLI::Range(1, 64));
  command->add_option("--samples", options->tuning.samples, "Timings of every candidate; else fewer for slower ones")
      ->check(CLI::Range(1, 10000));
  command->add_option("--seed", options->tuning.seed, "Of the search and the inputs");
  command->add_option("--strategy", options->tuning.strategy, "How to search; model unless a spec says otherwise")
      ->check(CLI::IsMember(std::vector<std::string>(strategy_names.begin(), strategy_names.end())));
  command->add_flag("--force", options->tuning.force, "Search afresh, whatever is stored");
  command->add_flag("--details", options->details, "Print each result's checks, timing and what each value is worth");
  command->add_flag("--dry-run", options->dry_run, "Only count the configurations");
}

}  // namespace hnstune::cli
