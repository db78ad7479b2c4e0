// The evaluator that has a device's worker check and time candidates.
#pragma once

#include "api/remote_device.hpp"
#include "tuner/search/policy.hpp"

namespace hnstune {

class DeviceEvaluator : public Evaluator {
 public:
  DeviceEvaluator(RemoteDevice& device, const Workload& workload, const Shape& shape, Scenario scenario, uint64_t seed)
      : device_(device), workload_(workload), problem_{id_of(workload), shape, seed}, scenario_(scenario) {}

  /// From now on up to so many programs are built at once, ahead of their trials. They start on `first`.
  void build_ahead(size_t builders, const std::vector<Config>& first);
  /// Before any candidate: passes on the warnings of the problem's examination, and throws if no check could be
  /// trusted.
  void examine();
  Trial evaluate(const Request& request) override;
  bool has_room() override { return device_.builders().has_room(builders_); }
  bool prepare(const Config& config, const std::optional<Shape>& fresh) override;
  void wait() override { device_.builders().wait(); }

  /// Checks a configuration, and times it in rounds that take about `seconds` in all. The trial's samples are the
  /// medians of the rounds.
  Trial time_in_rounds(const Config& config, int rounds, double seconds = telling_seconds);
  /// What the device's ceilings allow it. They are measured on first need.
  std::vector<Bound> bounds(const Config& config);
  /// Gives a timed result its bounds. A ceiling that it beats is measured once more.
  void hold_against_ceilings(Result& result);
  /// A valid configuration's plan, with what the compiler tells of its needs.
  Plan inspected_plan(const Config& config);

 private:
  Trial ask_worker(const Request& request, Seconds patience);
  Trial run_trial(const Request& request, Seconds patience);
  /// Of a candidate that is new to the search.
  Trial first_trial(const Request& request);
  void judge_plausibility(Trial& trial);
  /// The same for configurations that need the same compiling.
  const std::string& build_key(const Config& config, const Shape& shape);

  RemoteDevice& device_;
  const Workload& workload_;
  remote::ProblemId problem_;
  Scenario scenario_;
  size_t builders_ = 0;
  std::map<std::pair<Config, Shape>, std::string> build_keys_;
  double restart_seconds_ = 0;  ///< that a fresh worker needs for the problem
  double built_ahead_seconds_ = 0, built_again_seconds_ = 0;
};

}  // namespace hnstune
