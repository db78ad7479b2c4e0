#include "api/replay.hpp"

#include <algorithm>

#include "core/clock.hpp"
#include "core/error.hpp"
#include "tuner/search/policy.hpp"
#include "tuner/search/recording.hpp"

namespace hnstune {

Replay replay(const ReplayOptions& options, const std::function<void(const Trial&, double done)>& observe) {
  Recording recording(options.file);
  Brief brief{.space = recording.space(),
              .budget = {{0, static_cast<int64_t>(options.trials)}, true},
              .strategy = options.strategy};
  for (const std::string& file : options.priors) extend_prior(brief.prior, brief.space, Recording(file).timings());
  if (!options.priors.empty() && brief.prior.empty())
    refuse("No configuration of the prior is in the space of {}; give results of the same kernel.", options.file);
  const double optimum = recording.optimum();
  const auto repeats = static_cast<double>(options.repeats);
  Replay replay;
  for (size_t repeat = 0; repeat < options.repeats; ++repeat) {
    brief.seed = options.seed + repeat;
    size_t trials = 0;
    double best = 0;
    Stopwatch watch;
    // Recorded trials take no time.
    const Verdict verdict = search(
        Scenario::resident, brief, recording, [] { return 0.0; },
        [&](const Trial& trial, double /*done*/) {
          replay.choice_seconds.push_back(std::exchange(watch, {}).seconds());
          best = std::max(best, optimum / cost_of(trial));
          replay.by_trial.resize(std::max(replay.by_trial.size(), ++trials));
          replay.by_trial[trials - 1] += best / repeats;
          observe(trial, static_cast<double>(repeat) / repeats);
        });
    replay.fractions.push_back(verdict.winner ? optimum / verdict.time.median : 0);
  }
  std::sort(replay.choice_seconds.begin(), replay.choice_seconds.end());
  return replay;
}

}  // namespace hnstune
