// Answers one question on one device: briefs the policy from the workload and the database, and stores its verdict.
#pragma once

#include "api/other_sizes.hpp"
#include "api/remote_device.hpp"

namespace hnstune {

struct TuningOptions {
  Effort effort;         ///< what the user asked for; all zero for the workload's or the usual
  std::string strategy;  ///< empty for the workload's
  uint64_t seed = 0;
  bool force = false;
  int samples = 0;           ///< for every candidate; zero for as many as it deserves
  size_t build_workers = 0;  ///< zero for as many as suit the device and the workload
  Seconds timeout = remote::Deadlines{}.run;
};

/// What the sizes of a family hand on to each other, besides their stored trials.
struct Kinship {
  bool has_winner = false;  ///< whose best configurations then start a shorter search
  SizeFindings findings;
};

struct Tuned {
  Question question;
  std::optional<Result> result;
  bool was_stored = false;
  std::string failure;              ///< why there is no result
  std::optional<Config> runner_up;  ///< of a search that was made now
};

/// After each new trial is committed, with the share of the search that is done.
using TrialObserver = std::function<void(const Question&, const Trial&, double done)>;

/// The resident scenario, or with its answer the round trip. Stored trials are reused, and a current winner stands
/// unless more effort is asked for than it had, or a failure deserves another try.
Tuned tune_question(RemoteDevice& device, const Database& database, const Workload& workload, const Shape& shape,
                    const TuningOptions& options, Kinship& family, const TrialObserver& observe,
                    const Tuned* resident = nullptr);
/// Checks and times the rivals at the size of a resident answer. One that is faster takes the winner's place.
Tuned compare_with_rivals(RemoteDevice& device, const Database& database, const Workload& workload, const Tuned& tuned,
                          const std::vector<Config>& rivals, const TuningOptions& options, Kinship& family,
                          const TrialObserver& observe);

}  // namespace hnstune
