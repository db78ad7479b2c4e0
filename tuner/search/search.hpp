// The one tuning loop, and its ledger of trials.
#pragma once

#include <functional>

#include "tuner/search/evaluator.hpp"
#include "tuner/search/strategy.hpp"

namespace hnstune {

class Search {
 public:
  /// `finished` sees each new trial before anything else happens, and may store it.
  Search(const Space& space, Evaluator& evaluator, Strategy& strategy, std::function<void(Trial&)> finished = {})
      : space_(space), evaluator_(evaluator), strategy_(strategy), finished_(std::move(finished)) {}

  /// Asks, evaluates and tells while `may_go_on`. True if the space has no untried point left.
  bool run(const std::function<bool()>& may_go_on);
  /// Evaluates a configuration, unless that was done before.
  void attempt(const Config& config);
  /// Takes a trial from elsewhere. It replaces an earlier one of the same configuration.
  void remember(const Trial& trial);

  /// The latest trial of each configuration.
  [[nodiscard]] const std::map<Config, Trial>& trials() const { return trials_; }
  /// The valid trials, fastest first.
  [[nodiscard]] std::vector<Trial> ranked() const;
  /// Zero until a trial is valid.
  [[nodiscard]] double best_seconds() const { return best_seconds_; }

 private:
  void ask_for_batch();
  const Space& space_;
  Evaluator& evaluator_;
  Strategy& strategy_;
  std::function<void(Trial&)> finished_;
  std::map<Config, Trial> trials_;
  std::vector<Config> batch_;  ///< asked for, and not yet evaluated
  double best_seconds_ = 0;
};

/// What a strategy is told of a trial.
double cost_of(const Trial& trial);

}  // namespace hnstune
