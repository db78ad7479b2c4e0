#include "api/remote_device.hpp"

namespace hnstune {

remote::KernelId id_of(const Workload& workload) {
  return {workload.traits().name, workload.traits().spec, workload.traits().whole_hash()};
}

void RemoteDevice::with_worker(const std::function<void(remote::Supervisor&)>& use) {
  // The kernel's own killer, for lack of memory, would strike every time.
  constexpr int most_kills = 3;
  for (int kills = 0;;) {
    const bool had_served = worker_.has_value();
    try {
      return use(had_served ? *worker_ : worker_.emplace(instance_.runtime, control_));
    } catch (const remote::WorkerLost& lost) {
      replace_worker();
      const bool killed = blame_for({.outcome = lost.outcome, .cause = lost.what()}) == Blame::kill;
      if (killed ? ++kills == most_kills : !had_served || lost.outcome != Outcome::crashed) throw;
    }
  }
}

bool RemoteDevice::events_are_true() {
  if (!events_are_true_) events_are_true_ = call(remote::TryEvents{});
  return *events_are_true_;
}

void RemoteDevice::doubt_group_limit() {
  if (understates_group_limit_) return;
  understates_group_limit_ = false;
  try {
    understates_group_limit_ =
        remote::Supervisor(instance_.runtime, control_).call(instance_, remote::TryLargestGroup{}, {});
  } catch (const Error&) {  // It meant what it said.
  }
}

}  // namespace hnstune
