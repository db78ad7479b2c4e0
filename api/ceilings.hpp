// A device's ceilings: read from the database, and measured suite by suite when they are first needed.
#pragma once

#include "db/database.hpp"
#include "opencl/workload.hpp"

namespace hnstune {

class RemoteDevice;

class Ceilings {
 public:
  Ceilings(RemoteDevice& device, const Database& database);

  [[nodiscard]] const Measured& measured() const { return measured_; }
  /// Measures every suite afresh. One that fails keeps its figures and earns a warning, and false is returned.
  bool measure_all(const std::function<void(double done, const std::string& activity)>& progress, bool stores);
  /// Measures what is missing for them, unless HNSTUNE_CEILINGS is 0.
  std::vector<Bound> bounds(const Demand& demand, Scenario scenario);
  /// Measures those suites once more, in case the device was busy the last time. True if that raised the ceiling.
  bool doubt(const Demand& demand, Scenario scenario);

 private:
  bool measure(Suite suite);
  void store();
  [[nodiscard]] bool lacks(Suite suite) const;

  RemoteDevice& device_;
  const Database& database_;
  Measured measured_;
  std::set<Suite> tried_, doubted_;
  bool stores_ = true;  ///< until that has failed
};

}  // namespace hnstune
