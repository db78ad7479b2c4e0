#include "tuner/allowance.hpp"

#include <cmath>

namespace hnstune {

Allowance allowance_for(const DeviceInfo& device, const Workload& workload, const Shape& shape, const Effort& asked,
                        Scenario scenario) {
  const Traits& traits = workload.traits();
  Effort effort = asked.seconds > 0 || asked.trials > 0 ? asked : traits.effort;
  const bool resident = scenario == Scenario::resident;
  if (effort.seconds > 0 || effort.trials > 0) {
    if (!workload.transfers().empty()) effort.seconds *= resident ? 0.75 : 0.25;
    return {effort, true, 0};
  }
  // CPU runtimes take several times as long to build.
  const double unit = device.is_cpu() ? 11 : 4;
  const double weight = resident ? workload.weight(shape) : 1;
  return {{unit * weight, 0}, false, std::lround(traits.spec.empty() ? 8 * weight : 100)};
}

bool covers(const Effort& had, const Effort& wanted) {
  return (had.seconds == 0 || (wanted.seconds > 0 && wanted.seconds <= had.seconds)) &&
         (had.trials == 0 || (wanted.trials > 0 && wanted.trials <= had.trials));
}

}  // namespace hnstune
