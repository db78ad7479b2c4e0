// The answer to a question: its winner, and the facts that make the figure trustworthy.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/plan.hpp"
#include "core/statistics.hpp"
#include "core/trial.hpp"

namespace hnstune {

/// What one run of a kernel does.
struct Work {
  std::string unit;       ///< "additions"
  std::string operation;  ///< what one of them is
  double operations = 1;
  double bytes = 0;                  ///< that must cross the memory bus
  bool bytes_are_estimated = false;  ///< as those of the arguments, each counted once

  [[nodiscard]] bool counts_only_runs() const { return unit == "runs" && operations == 1; }
  [[nodiscard]] bool is_rated_in_bytes() const { return counts_only_runs() && bytes > 0; }
};

/// What one measured ceiling allows a run.
struct Bound {
  enum class Kind { memory, operations, transfer, launch };

  std::string ceiling;
  Kind kind = Kind::memory;
  double amount = 0, rate = 0;  ///< of bytes, operations or launches: in one run, and at most in a second
  bool is_firm = false;         ///< no right run can be far faster; not stored

  [[nodiscard]] double seconds() const { return amount / rate; }
};

/// The rate with one value of a parameter, as a share of the winner's.
struct Worth {
  std::string parameter;
  Value value;
  double share = 0;          ///< one where the timings cannot tell it from the winner
  bool alone = false;        ///< every other setting was the winner's
  bool raced = false;        ///< timed in turns with the winner; otherwise the share is only a lower bound
  double low = 0, high = 0;  ///< the 95% interval of the share, where it met the winner
};

/// How much searching was asked for; zero is no limit.
struct Effort {
  double seconds = 0;
  int64_t trials = 0;
};

/// A slower configuration for sizes at which the winner is not safe.
struct Fallback {
  Plan plan;
  double seconds = 0;  ///< at the tuned size
  std::vector<Shape> checked_sizes;
};

/// How a configuration that did well at another size of a family fares at this one.
struct Rival {
  Config config;
  std::string outcome;  ///< of its trial, or "excluded" by the conditions or the device's limits
  double slowdown = 0;  ///< its time as a multiple of the winner's; zero unless it is valid
};

struct Result {
  Question question;
  Work work;
  Plan plan, default_plan;
  Estimate time;               ///< the interval is where a later timing should fall
  double default_seconds = 0;  ///< zero where the default failed
  bool tie = false;
  bool uncertain = false;  ///< noise may hide a faster configuration
  std::string checked, clock;
  bool weak_check = false;  ///< compared only with the default configuration's output
  std::vector<Shape> checked_sizes;
  std::vector<Fallback> fallbacks;
  std::vector<Rival> rivals;
  double sizes_cut_after = 0;  ///< the seconds that were too few for the checks at other sizes; zero if they ended
  std::string ceiling;         ///< the measured limit that binds; empty where none applies
  double ceiling_share = 0;
  std::vector<Bound> bounds;  ///< by every ceiling that applies, from that one on
  double drift = 0;           ///< the largest relative change of a control that was timed again during the search
  std::map<std::string, int64_t> trials;
  std::vector<Worth> worth;
  std::map<std::string, double> baselines;  ///< rates of the configurations that the workload always times
  Effort effort;
  bool out_of_time = false;  ///< the search used the seconds of its effort
  bool exhaustive = false;
  std::string run;  ///< with `sequence`, the key of the trial that validated the winner
  int64_t sequence = 0;
  int64_t finished = 0;                              ///< microseconds since 1970
  std::string spec;                                  ///< the file of a user's kernel
  std::map<std::string, int64_t> device_properties;  ///< that its spec read, or the special units on offer
  bool revoked = false;                              ///< found wrong since, so in no lookup or export

  [[nodiscard]] double rate() const { return work.operations / time.median; }
  [[nodiscard]] double bytes_per_second() const { return work.bytes / time.median; }
  [[nodiscard]] int64_t count(Outcome outcome) const {
    const auto found = trials.find(to_string(outcome));
    return found == trials.end() ? 0 : found->second;
  }
  /// Whether the drift is large, among more candidates than are all timed again in turns, which it cannot bias.
  [[nodiscard]] bool has_drifted() const {
    constexpr double notable_drift = 0.25;
    constexpr int64_t few_candidates = 5;
    return std::abs(drift) > notable_drift && count(Outcome::ok) > few_candidates;
  }
  /// Once it has its time.
  void set_bounds(std::vector<Bound> found) {
    bounds = std::move(found);
    // A run that is far too fast for the sizes of its arguments touches only a part of them.
    const auto is_far_beaten = [&](const Bound& bound) {
      return bound.kind == Bound::Kind::memory && bound.seconds() > 2 * time.high;
    };
    if (work.bytes_are_estimated && std::erase_if(bounds, is_far_beaten) > 0) work.bytes = 0;
    // A run that is mostly not its launch is held back by something else.
    if (bounds.size() > 1 && bounds[0].kind == Bound::Kind::launch && time.median > 2 * bounds[0].seconds())
      std::rotate(bounds.begin(), bounds.begin() + 1, bounds.end());
    ceiling = bounds.empty() ? "" : bounds[0].ceiling;
    ceiling_share = bounds.empty() ? 0 : bounds[0].seconds() / time.median;
  }
  /// Whether even its slowest likely timing beats the ceiling.
  [[nodiscard]] bool beats_ceiling() const { return ceiling_share * time.median > time.high; }
};

}  // namespace hnstune
