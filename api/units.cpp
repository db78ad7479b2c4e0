#include "api/units.hpp"

#include "core/os/host.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "tuner/remote/supervisor.hpp"

namespace hnstune {
namespace {

/// The line of a compiler's log that names the error.
std::string reason_in(const std::string& log) {
  const size_t error = lower(log).find("error");
  return first_line(error == std::string::npos ? log : log.substr(error));
}

/// Not a kill, a full disk, a deadline or a driver's error, which may pass.
bool is_units_fault(const Error& error) {
  const auto* lost = dynamic_cast<const remote::WorkerLost*>(&error);
  if (lost == nullptr) return error.status() == Status::no_result;
  const Blame blame = blame_for({.outcome = lost->outcome, .cause = lost->what()});
  return lost->outcome == Outcome::crashed && blame != Blame::kill && blame != Blame::full_disk &&
         !os::full_scratch_folder();
}

}  // namespace

void try_units(Instance& device, const Control& control) {
  std::map<std::string, remote::Supervisor> workers;
  for (const char* unit : special_units) {
    if (!device.info.units.contains(unit))
      workers.try_emplace(unit, device.runtime, control).first->second.send(device, remote::TryUnit{unit});
  }
  for (auto& [unit, worker] : workers) {
    try {
      worker.await<remote::TryUnit>({});
      device.info.units[unit] = "ok";
    } catch (const Error& error) {
      if (is_units_fault(error)) {
        device.info.units[unit] = reason_in(error.what());
      } else {
        control.warn(fmt::format("Going on without {}, whose trial did not end: {}", unit, error.what()));
      }
    }
  }
}

void measure_units(const Instance& device, Measured& measured, const Control& control) {
  for (const char* unit : special_units) {
    if (!device.info.has(unit)) continue;
    const std::vector<double> times =
        remote::Supervisor(device.runtime, control).call(device, remote::TryUnit{unit, true}, {});
    if (times.empty()) continue;
    measured.units[unit] = 1 / std::ranges::min(times);
    measured.spread[std::string("units.") + unit] = spread_below_best(times);
  }
}

}  // namespace hnstune
