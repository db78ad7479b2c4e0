// hnstune bench: validate and time one configuration, at one size or over a range.
#include "api/bench.hpp"

#include "cli/commands.hpp"
#include "cli/present.hpp"
#include "cli/progress.hpp"
#include "cli/sweep.hpp"
#include "core/size_range.hpp"

namespace hnstune::cli {
namespace {

// Each prints, or for --json adds to `out`.
void bench_size(Context& context, const Instance& device, const std::shared_ptr<const Workload>& workload,
                const BenchOptions& options, Json& out) {
  const Result result = bench(device, context.read_db(), workload, options, context.control);
  out["results"].push_back(result_json(result, device.info.title(), result.question.shape));
  if (!context.json)
    print(fmt::format("{} on {}\n{}", heading(result.question), device.info.title(), facts_text(result_facts(result))));
}

void bench_range(Context& context, const Instance& device, const std::shared_ptr<const Workload>& workload,
                 const BenchOptions& options, Json& out) {
  ProgressBar bar;
  const Sweep found = sweep(device, context, workload, options,
                            [&](double done, const Shape& size) { bar.show(done, to_string(size)); });
  out["sweeps"].push_back(sweep_json(found, workload->traits().name, device.info));
  if (!context.json) print(sweep_text(found, workload->traits().name, device.info));
  for (const SweepPoint& point : found.points) {
    for (const Result& result : point.results)
      out["results"].push_back(result_json(result, device.info.title(), point.size));
    if (point.failure.empty()) continue;
    complain(fmt::format("At {}: {}", to_string(point.size), point.failure));
    context.status = Status::no_result;
  }
}

void run_bench(Context& context, const BenchOptions& options) {
  const auto workloads = options.selection.workloads(warn);
  if (workloads.empty()) refuse("Name what to time, with --kernel or --spec.");
  const std::vector<Instance> devices = open_devices(context, options.selection.device, workloads);
  Json out{{"results", Json::array()}};
  for (const Instance& device : devices) {
    for (const auto& workload : workloads)
      (is_size_range(options.selection.size) ? bench_range : bench_size)(context, device, workload, options, out);
  }
  if (context.json) print_json(out);
}

}  // namespace

void add_bench(CLI::App& app, Context& context) {
  const auto [command, options] =
      add_command(app, context, "bench", "Check and time one configuration, or sweep a range of sizes", run_bench);
  add_selection(*command, options->selection);
  command->get_option("--size")->description(
      "One number, named ones such as n=500,k=32, or a range such as 1024..1048576");
  command->add_option("--set", options->settings, "KEY=VALUE in place of the stored winner's; may be repeated");
  command->add_flag("--default", options->use_default, "Start from the default configuration, not the winner");
  command->add_option("--rounds", options->rounds, "Rounds of timing, of which the median is reported; 0 only checks")
      ->check(CLI::Range(0, 10000))
      ->capture_default_str();
  add_timeout_option(*command, options->timeout);
}

}  // namespace hnstune::cli
