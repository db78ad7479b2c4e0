// hnstune replay: run a tuning's policy against recorded timings.
#include "api/replay.hpp"

#include <numeric>

#include "cli/commands.hpp"
#include "cli/link.hpp"
#include "cli/progress.hpp"

namespace hnstune::cli {
namespace {

void run_replay(Context& context, const ReplayOptions& options) {
  ProgressBar bar;
  const auto [fractions, curve, choices] = replay(options, [&](const Trial& trial, double done) {
    send_event("trial", {{"trial", trial}});
    bar.show(done, options.file);
  });
  const double mean = std::accumulate(fractions.begin(), fractions.end(), 0.0) / static_cast<double>(options.repeats);
  if (!context.json)
    return print(fmt::format("{:.4f} of the optimum's speed after {} trials ({} strategy, mean of {})\n", mean,
                             curve.size(), options.strategy, options.repeats));
  print_json({{"fraction_of_optimum", mean},
              {"fractions", fractions},
              {"by_trial", curve},
              {"strategy", options.strategy},
              {"seconds_per_choice",
               {{"median", median(choices)},
                {"percentile_99", choices[choices.size() * 99 / 100]},
                {"longest", choices.back()}}}});
}

}  // namespace

void add_replay(CLI::App& app, Context& context) {
  const auto [command, options] =
      add_command(app, context, "replay", "Run the search against recorded timings", run_replay);
  command->add_option("SPACE", options->file, "A Kernel Tuner cache or a T4 file, gzipped or not")->required();
  command->add_option("--strategy", options->strategy, "model, random or exhaustive")->capture_default_str();
  command->add_option("--max-trials", options->trials, "Trials in each repeat")
      ->check(above_zero())
      ->capture_default_str();
  command->add_option("--seed", options->seed, "Of the first repeat");
  command->add_option("--repeats", options->repeats, "Searches, each with the next seed")
      ->check(above_zero())
      ->capture_default_str();
  command->add_option("--prior", options->priors, "Another device's results for the same kernel")
      ->allow_extra_args(false);
}

}  // namespace hnstune::cli
