// In the worker: builds, checks and times one candidate, keeping inputs and buffers for the next.
#pragma once

#include "opencl/resident.hpp"
#include "opencl/timer.hpp"
#include "opencl/workload.hpp"
#include "tuner/search/evaluator.hpp"

namespace hnstune {

class Examiner {
 public:
  explicit Examiner(Session& session) : session_(session), timer_(session) {}

  Trial examine(const std::shared_ptr<const Workload>& workload, const Shape& shape, uint64_t seed, Scenario scenario,
                const Request& request);
  /// Whether a candidate may have harmed this process or its context.
  [[nodiscard]] bool damaged() const { return damaged_; }

 private:
  struct Bench {
    std::shared_ptr<const Workload> workload;
    std::unique_ptr<Problem> problem;
    std::unique_ptr<Resident> resident;
  };

  Bench set_up(const std::shared_ptr<const Workload>& workload, const Shape& shape, uint64_t seed);
  /// Each returns what was wrong with the output, or else fills in the trial.
  std::optional<std::string> run_resident(Bench& bench, const Request& request, Trial& trial);
  std::optional<std::string> run_round_trip(Bench& bench, const Request& request, Trial& trial);

  Session& session_;
  Timer timer_;
  std::string key_;
  std::unique_ptr<Bench> kept_;
  bool damaged_ = false;
};

}  // namespace hnstune
