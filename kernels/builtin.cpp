#include "kernels/builtin.hpp"

#include <bit>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"

namespace hnstune {

std::string common_source() {
  return
#include "common.cl.inc"
      ;
}

Traits builtin_traits(const std::string& name, const Sources& sources, int revision, const std::string& width_parameter,
                      int time_factor) {
  Traits traits;
  traits.name = name;
  const std::string common = common_source();
  traits.source = std::make_shared<const Source>(
      Source{fmt::format("{}#ifndef VARIANT\n{}#else\n{}#endif\n", common, sources.first, sources.variants)});
  traits.hash = digest(fmt::format("{}\n{}\n{}{}", name, revision, common, sources.first));
  if (!sources.variants.empty()) traits.setup = digest(sources.variants);
  traits.right_at_every_size = true;
  traits.time_factor = time_factor;
  traits.strategy_trials *= time_factor;
  traits.grid = {width_parameter, "work_group"};
  return traits;
}

Parameter work_group_parameter(const DeviceInfo& device, bool driver_may_choose) {
  const int64_t widest = device.widest_group();
  std::set<int64_t> sizes{widest};
  for (int64_t size = 1; size < widest; size *= 2) sizes.insert(size);
  const int64_t step = device.group_multiple > 0 ? device.group_multiple : device.warp;
  if (step > 0 && 3 * step <= widest) sizes.insert(3 * step);
  if (driver_may_choose) sizes.insert(0);
  return {"work_group", std::vector<Value>(sizes.begin(), sizes.end()), false};
}

int64_t group_up_to(const DeviceInfo& device, int64_t wanted) {
  return static_cast<int64_t>(std::bit_floor<uint64_t>(std::min(wanted, device.widest_group())));
}

void set_launch_rules(Plan& plan, int64_t per_item, const Rule& count) {
  if (number(plan.config, "work_group") > 0) {
    plan.local = {to_string(plan.config.at("work_group"))};
    plan.global = {per_item == 1 ? count : fmt::format("({} + {}) // {}", count, per_item - 1, per_item)};
  } else {  // A round global size leaves the driver a choice.
    plan.global = {fmt::format("({} + {}) // {} * 256", count, 256 * per_item - 1, 256 * per_item)};
  }
}

void check_shape(const std::string& kernel, const Shape& shape, const Shape& limits) {
  for (const auto& [name, amount] : shape) {
    if (!limits.contains(name) || amount > limits.at(name)) {
      refuse("{} cannot take the size {}={}; its sizes go up to {}.", kernel, name, amount, to_string(limits));
    }
  }
}

}  // namespace hnstune
