// The evaluator that has a device's worker check and time candidates.
#pragma once

#include <set>

#include "api/remote_device.hpp"
#include "probe/ceilings.hpp"
#include "tuner/search/evaluator.hpp"

namespace hnstune {

class DeviceEvaluator : public Evaluator {
 public:
  /// Up to `build_workers` programs are built at once, ahead of their trials.
  DeviceEvaluator(RemoteDevice& device, const Workload& workload, const Shape& shape, Scenario scenario, uint64_t seed,
                  size_t build_workers = 1)
      : device_(device),
        workload_(workload),
        problem_{id_of(workload), shape, seed},
        scenario_(scenario),
        build_workers_(build_workers) {}

  /// Before any candidate: passes on the warnings of the problem's examination, and throws if no check could be
  /// trusted.
  void examine();
  Trial evaluate(const Request& request) override;
  [[nodiscard]] size_t batch_size() const override { return build_workers_; }
  void announce(const std::vector<Config>& configs) override;

  /// Checks a configuration, and times it in rounds that take about a second in all. The trial's samples are the
  /// medians of the rounds.
  Trial time_in_rounds(const Config& config, int rounds);
  /// The ceiling that binds it, measured on first need.
  Bound bound(const Config& config);
  /// A valid configuration's plan, with what the compiler tells of its needs.
  Plan inspected_plan(const Config& config);

 private:
  Trial ask_worker(const Request& request);
  void judge_plausibility(Trial& trial);
  /// Whether its program is one that no worker was asked for before.
  bool note_program(const Config& config);

  RemoteDevice& device_;
  const Workload& workload_;
  remote::ProblemId problem_;
  Scenario scenario_;
  size_t build_workers_;
  std::set<std::string> built_;  ///< options of the programs that were announced or evaluated
  double ahead_seconds_ = 0;     ///< that the last batch took to build
};

}  // namespace hnstune
