#include "api/units.hpp"

#include <list>

#include "core/text.hpp"
#include "tuner/remote/supervisor.hpp"

namespace hnstune {
namespace {

/// The line of a compiler's log that names the error.
std::string reason_in(const std::string& log) {
  const size_t error = lower(log).find("error");
  return first_line(error == std::string::npos ? log : log.substr(error));
}

}  // namespace

void try_units(Instance& device, const Control& control) {
  std::list<remote::Supervisor> workers;
  for (const char* unit : special_units)
    workers.emplace_back(device.runtime, control).send(device, remote::TryUnit{unit});
  for (const char* unit : special_units) {
    try {
      workers.front().await<remote::TryUnit>({});
      device.info.units[unit] = "ok";
    } catch (const Error& error) {
      device.info.units[unit] = reason_in(error.what());
    }
    workers.pop_front();
  }
}

std::map<std::string, double> measure_units(const Instance& device, const Control& control) {
  std::map<std::string, double> rates;
  for (const char* unit : special_units) {
    try {
      if (device.info.has(unit))
        rates[unit] = remote::Supervisor(device.runtime, control).call(device, remote::TryUnit{unit, true}, {});
    } catch (const Error& error) {
      control.warn(fmt::format("Going on without the ceiling of {}: {}", unit, error.what()));
    }
  }
  return rates;
}

}  // namespace hnstune
