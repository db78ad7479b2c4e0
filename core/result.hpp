// The answer to a question: its winner, and the facts that make the figure trustworthy.
#pragma once

#include "core/plan.hpp"
#include "core/statistics.hpp"
#include "core/trial.hpp"

namespace hnstune {

/// What one run of a kernel does.
struct Work {
  std::string unit;       ///< "additions"
  std::string operation;  ///< what one of them is
  double operations = 1;
  double bytes = 0;  ///< that must cross the memory bus
};

/// The best rate seen with one value of a parameter, as a share of the winner's.
struct Worth {
  std::string parameter;
  Value value;
  double share = 0;
  bool alone = false;  ///< every other setting was the winner's
};

/// How much searching was asked for; zero is no limit.
struct Effort {
  double seconds = 0;
  int64_t trials = 0;
};

struct Result {
  Question question;
  Work work;
  Plan plan, default_plan;
  Estimate time;
  double default_seconds = 0;  ///< zero where the default failed
  bool tie = false;
  std::string checked, clock;
  bool weak_check = false;  ///< compared only with the default configuration's output
  std::string ceiling;      ///< the measured limit that binds; empty where none applies
  double ceiling_share = 0;
  double drift = 0;  ///< the largest relative change of a reference timed again during the search
  std::map<std::string, int64_t> trials;
  std::vector<Worth> worth;
  std::map<std::string, double> baselines;  ///< rates of the configurations that the workload always times
  Effort effort;
  bool exhaustive = false;
  std::string run;  ///< with `sequence`, the key of the trial that validated the winner
  int64_t sequence = 0;
  int64_t finished = 0;  ///< microseconds since 1970
  std::string spec;      ///< the file of a user's kernel
  bool revoked = false;  ///< `verify` found it wrong

  [[nodiscard]] double rate() const { return work.operations / time.median; }
};

}  // namespace hnstune
