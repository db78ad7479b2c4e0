// What a search has learnt of each configuration.
#pragma once

#include "core/trial.hpp"

namespace hnstune {

class Ledger {
 public:
  /// It replaces an earlier trial of the same configuration.
  void enter(const Trial& trial);
  /// A further timing of a valid configuration.
  void note_time(const Config& config, double seconds);

  /// The latest trial of each configuration.
  [[nodiscard]] const std::map<Config, Trial>& trials() const { return trials_; }
  [[nodiscard]] bool is_valid(const Config& config) const { return fastest_.contains(config); }
  /// The fastest sample of a valid configuration, since a stall only ever adds time.
  [[nodiscard]] double seconds(const Config& config) const { return fastest_.at(config); }
  /// Zero until a trial is valid.
  [[nodiscard]] double best_seconds() const { return best_seconds_; }
  /// The valid configurations, fastest first.
  [[nodiscard]] std::vector<Config> ranked() const;

 private:
  std::map<Config, Trial> trials_;
  std::map<Config, double> fastest_;
  double best_seconds_ = 0;
};

/// What a strategy is told of a trial.
double cost_of(const Trial& trial);

/// What a new search takes over from the stored trials of its question.
struct Inheritance {
  std::vector<Trial> trials;
  std::vector<Config> retries;  ///< whose failures may not have been their own
};
/// `stored` are oldest first. Where nothing worked, the cause may have been the device's state, so nothing is taken.
Inheritance inherit(const std::vector<Trial>& stored);

}  // namespace hnstune
