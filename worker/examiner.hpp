// Builds, checks and times one candidate, keeping inputs and buffers for the next.
#pragma once

#include "opencl/resident.hpp"
#include "opencl/workload.hpp"
#include "tuner/remote/messages.hpp"

namespace hnstune {

class Examiner {
 public:
  explicit Examiner(Session& session) : session_(session) {}

  /// The problem that the search uses, made on first need.
  Problem& problem(const std::shared_ptr<const Workload>& workload, const remote::ProblemId& id);
  remote::Evaluation evaluate(const std::shared_ptr<const Workload>& workload, const remote::Evaluate& order);
  /// The median of a few runs; zero where the host has no code for it.
  double time_host(const std::shared_ptr<const Workload>& workload, const remote::ProblemId& id);

 private:
  /// Each returns what was wrong with the output, or else fills in the trial.
  std::optional<std::string> run_resident(Problem& problem, std::vector<Part> parts, const remote::Evaluate& order,
                                          remote::Evaluation& evaluation);
  std::optional<std::string> run_round_trip(Problem& problem, std::vector<Part> parts, const Request& request,
                                            Trial& trial);

  Session& session_;
  std::string key_;
  std::shared_ptr<const Workload> workload_;
  std::unique_ptr<Problem> problem_;
  std::optional<Resident> resident_;  ///< the buffers of `problem_`
};

}  // namespace hnstune
