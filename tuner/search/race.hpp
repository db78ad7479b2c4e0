// Rivals are timed in turns, so that load and drift meet them all alike, until the times tell them apart.
#pragma once

#include "core/statistics.hpp"
#include "tuner/search/evaluator.hpp"

namespace hnstune {

struct Runner {
  Config config;
  std::vector<double> fastest, medians;  ///< of each round's samples
  bool beaten = false;                   ///< it left the race early
};

/// A rival's time as a multiple of another runner's, over the rounds that both ran.
struct Comparison {
  double ratio = 1;  ///< of their undisturbed times
  Estimate paired;   ///< round by round

  /// By more than this share, on both counts.
  [[nodiscard]] bool is_slower(double margin) const { return ratio > 1 + margin && paired.low > 1 + margin; }
};
Comparison compare(const Runner& rival, const Runner& other);

struct RaceRules {
  /// No rival leaves sooner.
  static constexpr size_t fewest_rounds = 3;
  /// A difference below this share is not worth a change.
  static constexpr double same_speed = 0.003;

  size_t usual_rounds = 0;  ///< even where the answer is clear sooner
  size_t most_rounds = 0;
  double seconds = 0;
  /// All are measured against the first, which stays to the end, and not against whoever leads.
  bool anchored = false;
  size_t least_rounds = fewest_rounds;  ///< whatever the time
};

/// `time` takes one round's samples, and a runner that fails there is left out. The leader or the anchor comes first.
std::vector<Runner> race(const std::vector<Config>& field, const RaceRules& rules,
                         const std::function<Trial(const Config&)>& time, const Clock& clock);

}  // namespace hnstune
