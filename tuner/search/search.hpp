// The state that the phases of one search share: its trials, its strategy and what is left of its budget.
#pragma once

#include "tuner/search/policy.hpp"

namespace hnstune {

/// Gives configurations to try, or nothing for now. Those that are invalid or were met before are passed over.
using Supply = std::function<std::optional<Config>()>;

class Search {
 public:
  Search(const Brief& brief, Evaluator& evaluator, const Clock& clock, const Recorder& record);

  const Brief& brief;
  Evaluator& evaluator;
  const Clock& clock;
  Verdict verdict;
  Ledger& ledger = verdict.ledger;
  double until = 1;        ///< the share of the budget's time at which this phase ends
  double disturbance = 1;  ///< the largest factor by which load was seen to stretch a timing

  /// Whether this phase has time and trials for another candidate.
  [[nodiscard]] bool may_try();
  /// The same, but only a budget that was asked for cuts these short.
  [[nodiscard]] bool may_try_essential();
  /// What is left of this phase's time, within limits. The most, if the budget has no time.
  [[nodiscard]] double time_left(double least, double most) const;

  /// Checks and times a valid configuration, unless that was done before or no trial is left.
  void attempt(const Config& config);
  /// Attempts all that `next` gives, for as long as `may_go_on`, each once it is ready. `next` is asked again after
  /// each trial, even if it had none. What is still being prepared at the end is left to the next call.
  void attempt_each(const Supply& next, bool (Search::*may_go_on)() = &Search::may_try);
  /// Has the evaluator start on what `next` gives, as far as it has room, and after that on the strategy's choices.
  /// Returns whether any candidate is to be waited for.
  bool look_ahead(const Supply& next);
  /// The strategy's next choice.
  std::optional<Config> choose();
  /// From now on the choices that were prepared only because there was room count as any other.
  void adopt_fillers();
  /// Times a configuration that has passed. If it fails now, that is recorded.
  Trial time_again(const Config& config, int samples);
  void record(Trial trial);
  /// Times one early leader again.
  void check_drift();

 private:
  struct Announced {
    Config config;
    bool is_filler = false;  ///< the strategy's, to use room that a phase has left; no phase waits for it
  };

  [[nodiscard]] bool has_room(bool for_filler);
  void announce(const Config& config, bool is_filler);
  [[nodiscard]] double time_used() const;
  [[nodiscard]] bool has_trials_left() const;

  const Recorder& record_;
  std::unique_ptr<Strategy> strategy_;
  std::vector<Announced> announced_;
  double start_;
  int64_t planned_trials_ = brief.budget.effort.trials;  ///< for the progress; zero if unknown
  std::optional<Config> control_;
  double control_seconds_ = 0, next_drift_check_ = 0;
};

}  // namespace hnstune
