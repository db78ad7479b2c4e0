// hnstune bench: validate and time one configuration.
#include "api/bench.hpp"

#include "cli/commands.hpp"
#include "cli/present.hpp"

namespace hnstune::cli {
namespace {

void run_bench(Context& context, const BenchOptions& options) {
  const auto workloads = options.selection.workloads(warn);
  if (workloads.empty()) refuse("Name what to time, with --kernel or --spec.");
  const std::vector<Instance> devices = open_devices(context, options.selection.device, workloads);
  const Database database = context.read_db();
  Json results = Json::array();
  for (const Instance& device : devices) {
    for (const auto& workload : workloads) {
      const Result result = bench(device, database, workload, options, context.control);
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
