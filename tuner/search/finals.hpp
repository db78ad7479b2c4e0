// Times the leaders again in interleaved rounds, and explains the winner.
#pragma once

#include "core/result.hpp"
#include "tuner/search/search.hpp"

namespace hnstune {

struct Finalist {
  Config config;
  std::vector<double> rounds;  ///< the median of each
  int64_t local_bytes = 0;
};

struct Final {
  std::optional<Finalist> winner;
  bool tie = false;
  double default_seconds = 0;
  std::vector<Trial> failures;  ///< of finalists that did not survive their rounds
};

struct FinalRules {
  Config default_config;
  std::optional<Config> incumbent;
  size_t leaders = 4;
  /// Asked before each round after the third.
  std::function<bool(size_t round)> may_go_on;
};

/// `ranked` are the valid trials, fastest first. A tie goes to the incumbent, or else to the configuration nearest to
/// the default.
Final hold_final(Evaluator& evaluator, const std::vector<Trial>& ranked, const FinalRules& rules);

size_t differences(const Config& a, const Config& b);
/// For each value of each parameter: its rate with the winner's other settings if that was timed, else its best.
std::vector<Worth> parameter_worth(const std::vector<Parameter>& parameters, const std::vector<Trial>& ranked,
                                   const Config& winner);

}  // namespace hnstune
