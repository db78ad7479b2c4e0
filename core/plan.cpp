#include "core/plan.hpp"

#include "core/error.hpp"
#include "core/expression.hpp"

namespace hnstune {

Launch resolve(const Plan& plan, const Shape& shape) {
  std::vector<std::string> names;
  std::vector<Value> values;
  for (const auto& [name, value] : with(plan.config, {shape.begin(), shape.end()})) {
    names.push_back(name);
    values.push_back(value);
  }
  const auto evaluate = [&](const Rule& rule) { return Expression(rule, names).evaluate(values); };
  const auto size = [&](const Rule& rule) {
    const int64_t amount = as_integer(evaluate(rule));
    if (amount < 1 || amount > int64_t{1} << 48) refuse("the launch size '{}' comes to {}", rule, amount);
    return amount;
  };
  for (const Rule& condition : plan.conditions) {
    if (!is_true(evaluate(condition))) refuse("the condition '{}' does not hold", condition);
  }
  Launch launch{
      plan.options, {}, {}, as_integer(evaluate(plan.local_bytes)), as_integer(evaluate(plan.constant_bytes))};
  for (const auto& [name, rule] : plan.size_defines) {
    launch.options += fmt::format("{}-D{}={}", launch.options.empty() ? "" : " ", name, as_integer(evaluate(rule)));
  }
  for (size_t axis = 0; axis < plan.global.size(); ++axis) {
    const int64_t group = axis < plan.local.size() ? size(plan.local[axis]) : 1;
    if (!plan.local.empty()) launch.local.push_back(group);
    launch.global.push_back(round_up(size(plan.global[axis]), group));
  }
  return launch;
}

std::string broken_limit(const Plan& plan, const Shape& shape, const DeviceInfo& device) {
  if (plan.needs_int64 && !device.int64) return "the device has no 64-bit integers";
  for (const std::string& extension : plan.extensions) {
    if (!device.has(extension)) return "the device lacks " + extension;
  }
  Launch launch;
  try {
    launch = resolve(plan, shape);
  } catch (const Error& error) {
    return error.what();
  }
  int64_t group = 1;
  for (size_t axis = 0; axis < launch.local.size(); ++axis) {
    if (axis >= device.max_work_items.size() || launch.local[axis] > device.max_work_items[axis] ||
        (group *= launch.local[axis]) > device.max_work_group) {
      return fmt::format("a work-group of {} is more than the device allows", fmt::join(launch.local, "x"));
    }
  }
  if (launch.local_bytes > device.local_bytes) {
    return fmt::format("{} bytes of local memory are more than the device's {}", launch.local_bytes,
                       device.local_bytes);
  }
  if (launch.constant_bytes > device.constant_bytes) return "the device has too little constant memory";
  return {};
}

}  // namespace hnstune
