// A device as the parent process sees it, and the evaluator that has its worker examine candidates.
#pragma once

#include <list>
#include <set>

#include "db/database.hpp"
#include "probe/ceilings.hpp"
#include "tuner/search/evaluator.hpp"
#include "tuner/supervisor.hpp"

namespace hnstune {

using Notify = std::function<void(const std::string& warning)>;

/// Keeps one worker across requests, and replaces it when it is lost or may be harmed.
class RemoteDevice {
 public:
  RemoteDevice(Instance instance, Deadlines deadlines, const Database& database, Notify notify)
      : instance_(std::move(instance)), deadlines_(deadlines), database_(database), notify_(std::move(notify)) {}

  [[nodiscard]] const Instance& instance() const { return instance_; }
  [[nodiscard]] const DeviceInfo& info() const { return instance_.info; }

  /// Throws WorkerLost. A worker that had served before gets a fresh one in its place first, because an earlier
  /// candidate's stray write may be what killed it.
  Json call(const Json& request);
  Json call(Json request, const Workload& workload);
  void replace_worker() { worker_.reset(); }

  /// Has further workers build these programs at once, so that the driver's cache holds them. Failures show later.
  void build_ahead(const Workload& workload,
                   const std::vector<std::pair<std::string, std::string>>& entries_and_options);

  /// Measures now, and stores the result.
  const Measured& measure();
  /// The stored ceilings, measured on first need; empty where that fails.
  const Measured& ceilings();
  /// Measures once more, in case the device was busy the last time. False if that was done already.
  bool doubt_ceilings();

 private:
  Instance instance_;
  Deadlines deadlines_;
  const Database& database_;
  Notify notify_;
  std::optional<Supervisor> worker_;
  std::list<Supervisor> builders_;
  std::optional<Measured> measured_;
  bool doubted_ = false;
};

class DeviceEvaluator : public Evaluator {
 public:
  DeviceEvaluator(RemoteDevice& device, const Workload& workload, Shape shape, Scenario scenario, uint64_t seed)
      : device_(device), workload_(workload), shape_(std::move(shape)), scenario_(scenario), seed_(seed) {}

  Trial evaluate(const Request& request) override;
  [[nodiscard]] size_t batch_size() const override;
  void announce(const std::vector<Config>& configs) override;
  /// Checks a configuration on fresh inputs and at the awkward shapes. Returns the first failure.
  std::optional<Trial> confirm(const Config& config);
  /// Checks a configuration, and times it several times over. The trial's samples are the medians of the rounds.
  Trial time_in_rounds(const Config& config, int rounds);
  Bound bound(const Config& config);

 private:
  void judge_plausibility(Trial& trial);

  RemoteDevice& device_;
  const Workload& workload_;
  Shape shape_;
  Scenario scenario_;
  uint64_t seed_;
  std::set<std::string> built_;  ///< options of the programs that were announced or evaluated
  double ahead_seconds_ = 0;     ///< that the last batch took to build
  bool cache_helps_ = true;
};

}  // namespace hnstune
