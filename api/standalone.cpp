#include "api/standalone.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "kernels/table.hpp"

namespace hnstune {
namespace {

/// The most that the workload takes of one size, with the others left to it.
int64_t most_taken(const Workload& workload, const DeviceInfo& device, const std::string& name) {
  int64_t most = 0;
  for (int64_t more = int64_t{1} << 48; more > 0; more /= 2) {
    try {
      most = workload.shapes(device, {{name, most + more}}).front().at(name);
    } catch (const Error&) {  // That is too much.
    }
  }
  return most;
}

}  // namespace

std::string export_standalone(const std::vector<DeviceResults>& devices, const Notify& warn) {
  std::map<std::string, standalone::BuiltIn> built_ins;
  const DeviceInfo device = devices.empty() ? DeviceInfo{} : devices[0].device;
  for (const auto& workload : builtin_workloads()) {
    std::vector<Shape> limits = devices.empty() ? std::vector<Shape>{} : workload->shapes(device, {});
    for (Shape& shape : limits) {
      for (auto& [name, most] : shape) most = most_taken(*workload, device, name);
    }
    const std::string digest = source_digest(workload->traits().source->text);
    const auto plan = [workload, digest](const Config& config, const Shape& shape) {
      Plan made = workload->plan(config, shape);
      for (Program& program : made.programs) program.digest = digest;
      return made;
    };
    built_ins[workload->traits().name] = {workload->traits().source->text, limits, plan};
  }
  return standalone::write_header(devices, built_ins, warn);
}

}  // namespace hnstune
