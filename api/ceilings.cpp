#include "api/ceilings.hpp"

#include "api/remote_device.hpp"
#include "api/units.hpp"
#include "core/os/host.hpp"
#include "probe/ceilings.hpp"

namespace hnstune {
namespace {

bool measures_on_need() { return os::variable("HNSTUNE_CEILINGS") != "0"; }

}  // namespace

Ceilings::Ceilings(RemoteDevice& device, const Database& database)
    : device_(device), database_(database), measured_(database.measured(device.info()).value_or(Measured{})) {}

bool Ceilings::measure(Suite suite) {
  const char* name = suite_names.at(static_cast<size_t>(suite));
  const Control& control = device_.control();
  if (suite == Suite::transfers && !measured_.has(Suite::memory)) return false;
  try {
    if (suite == Suite::units) {
      measure_units(device_.instance(), measured_, control);
    } else {
      measured_ = device_.call(remote::MeasureDevice{suite, measured_});
    }
    measured_.suites.insert(name);
  } catch (const Error& error) {
    control.warn(
        fmt::format("The suite '{}' could not be measured on {}: {}", name, device_.info().title(), error.what()));
    device_.replace_worker();
    doubted_.insert(suite);
    return false;
  }
  return true;
}

void Ceilings::store() {
  try {
    if (stores_) database_.save_measured(device_.info(), measured_);
  } catch (const Error& error) {
    device_.control().warn(fmt::format("The ceilings were not stored. {}", error.what()));
    stores_ = false;
  }
}

bool Ceilings::measure_all(const std::function<void(double, const std::string&)>& progress, bool stores) {
  stores_ = stores;
  bool complete = true;
  for (size_t suite = 0; suite < suite_names.size(); ++suite) {
    progress(static_cast<double>(suite) / suite_names.size(), fmt::format("measuring {}", suite_names.at(suite)));
    complete = measure(static_cast<Suite>(suite)) && complete;
  }
  store();
  return complete;
}

bool Ceilings::lacks(Suite suite) const {
  const auto is_new = [&](const char* unit) { return device_.info().has(unit) && !measured_.units.contains(unit); };
  return !measured_.has(suite) || (suite == Suite::units && std::ranges::any_of(special_units, is_new));
}

std::vector<Bound> Ceilings::bounds(const Demand& demand, Scenario scenario) {
  for (const Suite suite : suites_for(demand, scenario, device_.info())) {
    if (tried_.insert(suite).second && lacks(suite) && measures_on_need() && measure(suite)) store();
  }
  return bounds_of(demand, scenario, device_.info(), measured_);
}

bool Ceilings::doubt(const Demand& demand, Scenario scenario) {
  const Measured before = measured_;
  for (const Suite suite : suites_for(demand, scenario, device_.info())) {
    if (measures_on_need() && doubted_.insert(suite).second) measure(suite);
  }
  const auto least_seconds = [&](const Measured& measured) {
    double sum = 0;
    for (const Bound& bound : bounds_of(demand, scenario, device_.info(), measured)) sum += bound.seconds();
    return sum;
  };
  if (least_seconds(measured_) >= least_seconds(before)) {
    measured_ = before;
    return false;
  }
  store();
  return true;
}

}  // namespace hnstune
