// The whole policy of a search, from the default to the final. It has no device and no database, and is given a clock.
#pragma once

#include "core/result.hpp"
#include "tuner/search/evaluator.hpp"
#include "tuner/search/ledger.hpp"
#include "tuner/search/strategy.hpp"

namespace hnstune {

/// A device keeps a pace for tenths of a second, as when two of its threads share a core, so a time that is to hold
/// later is taken over this long. For a very short kernel, that many rounds must do.
inline constexpr double telling_seconds = 1;
inline constexpr size_t most_watched_rounds = 300;

struct Budget {
  Effort effort;
  bool asked = false;           ///< by the user or the spec. Otherwise the time bends where little has been tried
  int64_t strategy_trials = 0;  ///< that the strategy gets where nothing was asked
  double watched_seconds = telling_seconds;  ///< for which the winner is timed
  double least_for_other_sizes = 0;          ///< seconds
};

/// What a search starts from.
struct Brief {
  Space space;
  Shape shape;
  Budget budget;
  std::optional<Config> default_config, incumbent;
  std::vector<Config> guesses;    ///< the likeliest first
  std::vector<Config> baselines;  ///< to be timed for comparison
  bool guesses_are_near = false;  ///< the optimum is likely to be a few steps from one
  std::vector<std::string> grid;  ///< two parameters whose grid explains a winner, the weightier first
  double noise = 0.01;  ///< the share by which two timings on this kind of device differ without meaning anything
  int samples = 0;      ///< that every candidate gets; zero for as many as it deserves
  Inheritance inherited;

  std::string strategy = "model";
  uint64_t seed = 0;
  Prior prior;

  /// For the round trip: the parameters that it adds, and the second fastest configuration without them.
  std::vector<Parameter> transfers;
  std::optional<Config> runner_up;

  /// Configurations that did well at other sizes. With any, nothing else is tried: they only meet the incumbent.
  std::vector<Config> rivals;

  /// Further shapes at which a winner must be right.
  std::function<std::vector<Shape>(const Config&)> awkward_shapes = [](const Config&) { return std::vector<Shape>{}; };
};

struct Verdict {
  Ledger ledger;
  std::optional<Config> winner;
  Estimate time;
  double default_seconds = 0;
  bool tie = false, uncertain = false;
  std::vector<Worth> worth;
  std::vector<Rival> rivals;
  double drift = 0;
  bool exhaustive = false, out_of_time = false;
  bool nothing_builds = false;  ///< the search was given up
};

/// Sees each new trial before anything else happens, and may store it. `done` is the share of the budget that is used.
using Recorder = std::function<void(Trial& trial, double done)>;

Verdict search(Scenario scenario, const Brief& brief, Evaluator& evaluator, const Clock& clock, const Recorder& record);

/// What a search will try first, or probably soon after, in that order.
std::vector<Config> likely_first(const Brief& brief);
/// For a candidate that is new to a search.
Request first_request(const Brief& brief, const Config& config, double best_seconds);
/// Checks a configuration on fresh inputs at each shape, and times it at the last. Returns that trial, or the failure.
Trial confirm(Evaluator& evaluator, const Config& config, const std::vector<Shape>& shapes);

}  // namespace hnstune
