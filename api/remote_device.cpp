#include "api/remote_device.hpp"

#include "api/units.hpp"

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

const Measured& RemoteDevice::measure() {
  Measured& measured = measured_.emplace(call(remote::MeasureDevice{}));
  measured.units = measure_units(instance_, control_);
  try {
    database_.save_measured(info(), measured);
  } catch (const Error& error) {
    control_.warn(fmt::format("The ceilings were not stored. {}", error.what()));
  }
  return measured;
}

const Measured& RemoteDevice::ceilings() {
  if (measured_) return *measured_;
  measured_ = database_.measured(info());
  const auto is_new = [&](const char* unit) { return info().has(unit) && !measured_->units.contains(unit); };
  if (measured_ && std::ranges::none_of(special_units, is_new)) return *measured_;
  try {
    return measure();
  } catch (const Error& error) {
    control_.warn(fmt::format("Going on without the device's ceilings: {}", error.what()));
    replace_worker();
    ceilings_doubted_ = true;
    return measured_.emplace();
  }
}

bool RemoteDevice::doubt_ceilings() {
  if (std::exchange(ceilings_doubted_, true)) return false;
  try {
    measure();
  } catch (const remote::WorkerLost&) {
    return false;
  }
  return true;
}

}  // namespace hnstune
