// hnstune replay: run a search strategy against recorded timings.
#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "tuner/search/recording.hpp"
#include "tuner/search/search.hpp"

namespace hnstune::cli {
namespace {

struct ReplayOptions {
  std::string file, strategy = "model";
  std::vector<std::string> priors;
  size_t trials = 100, repeats = 1;
  uint64_t seed = 0;
};

void run_replay(Context& context, const ReplayOptions& options) {
  Recording recording(options.file);
  Prior prior;
  for (const std::string& file : options.priors) extend_prior(prior, recording.space(), Recording(file).timings());
  if (!options.priors.empty() && prior.empty())
    refuse("No configuration of the prior is in the space of {}; give results of the same kernel.", options.file);
  const double optimum = recording.optimum();
  const auto repeats = static_cast<double>(options.repeats);
  std::vector<double> fractions;
  std::vector<double> curve;  // the mean fraction after each trial
  std::vector<double> choices;
  ProgressBar bar;
  for (size_t repeat = 0; repeat < options.repeats; ++repeat) {
    const auto strategy = make_strategy(options.strategy, recording.space(), options.seed + repeat, prior);
    Search search(recording.space(), recording, *strategy);
    const auto fraction = [&] { return search.best_seconds() == 0 ? 0 : optimum / search.best_seconds(); };
    Stopwatch watch;
    search.run([&] {
      if (const size_t done = search.trials().size(); done > 0) {
        choices.push_back(std::exchange(watch, {}).seconds());
        curve.resize(std::max(curve.size(), done));
        curve[done - 1] += fraction() / repeats;
      }
      return search.trials().size() < options.trials;
    });
    fractions.push_back(fraction());
    bar.show(static_cast<double>(repeat + 1) / repeats, options.file);
  }
  const double mean = std::accumulate(fractions.begin(), fractions.end(), 0.0) / repeats;
  std::sort(choices.begin(), choices.end());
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
      add_command(app, context, "replay", "Run a search strategy against recorded timings", run_replay);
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
