#include "opencl/workload.hpp"

#include "opencl/pipeline.hpp"

namespace hnstune {

std::vector<Parameter> Workload::transfers() const {
  return {{"buffers", std::vector<Value>(transfer_names.begin(), transfer_names.end()), false}};
}

Config Workload::transfer_guess(const DeviceInfo& device) const {
  const Value in_place = "use_host_ptr";
  return device.unified_memory && transfers().at(0).values.position(in_place) ? Config{{"buffers", in_place}}
                                                                              : Config{};
}

std::shared_ptr<const Workload> on_device(const std::shared_ptr<const Workload>& workload, const DeviceInfo& device) {
  const auto bound = workload->bound_to(device);
  return bound ? bound : workload;
}

Space space_for(const Workload& workload, const DeviceInfo& device, const Shape& shape) {
  Space space = workload.space(device, shape);
  space.require([&workload, device, shape](const Config& config) {
    return broken_limit(workload.plan(config, shape), shape, device).empty();
  });
  return space;
}

std::string why_excluded(const Workload& workload, const DeviceInfo& device, const Config& config, const Shape& shape) {
  std::string cause = workload.broken_condition(config, shape);
  if (cause.empty()) cause = broken_limit(workload.plan(config, shape), shape, device);
  return cause.empty() ? "these values do not go together" : cause;
}

Config with_transfers(const Workload& workload, Config config) {
  for (const Parameter& parameter : workload.transfers()) config.emplace(parameter.name, parameter.values[0]);
  return config;
}

std::string buffers_of(const Config& config) { return config.contains("buffers") ? text(config, "buffers") : "plain"; }

Question question_for(const DeviceInfo& device, const Workload& workload, const Shape& shape, Scenario scenario) {
  return {device.model(), device.driver, workload.traits().name, workload.traits().hash,
          shape,          scenario,      workload.traits().setup};
}

}  // namespace hnstune
