// Answers the questions of one workload and shape on one device: search, explanation, final, confirmation.
#pragma once

#include "tuner/device_evaluator.hpp"

namespace hnstune {

struct TuningOptions {
  Effort effort;         ///< what the user asked for; all zero for the workload's or the usual
  std::string strategy;  ///< empty for the workload's
  uint64_t seed = 0;
  bool force = false;
};

struct TuningObserver {
  /// After each new trial is committed, with the share of this workload's search that is done.
  std::function<void(const Question&, const Trial&, double done)> trial;
  Notify warning;
};

struct Tuned {
  Question question;
  std::optional<Result> result;  ///< nothing where no candidate was valid
  bool was_stored = false;
  std::map<Config, Trial> trials;
};

Question question_for(const DeviceInfo& device, const Workload& workload, const Shape& shape, Scenario scenario);

/// The resident scenario, then the round trip on its finalists. Stored trials are reused, and a current winner stands
/// unless more effort is asked for than it had.
std::vector<Tuned> tune(RemoteDevice& device, const Database& database, const Workload& workload, const Shape& shape,
                        const TuningOptions& options, const TuningObserver& observer);

}  // namespace hnstune
