#include "spec/workload.hpp"

#include "core/expression.hpp"
#include "spec/dataset.hpp"

namespace hnstune::spec {

std::shared_ptr<const Workload> SpecWorkload::bound_to(const DeviceInfo& device) const {
  if (spec_.document.properties.empty()) return nullptr;
  auto bound = std::make_shared<SpecWorkload>(read_spec(traits().spec, &device));
  if (bound->traits().whole_hash() != traits().whole_hash())
    fail(Status::failed, "The kernel's files changed during the run; start it again.");
  return bound;
}

std::vector<Shape> SpecWorkload::shapes(const DeviceInfo& /*device*/, const Shape& asked) const {
  return asked.empty() && traits().is_family ? spec_.document.family : std::vector{spec_.document.shape(asked)};
}

std::vector<Shape> SpecWorkload::awkward_shapes(const Config& config, const Shape& /*shape*/) const {
  std::vector<Shape> shapes = spec_.check_sizes;
  std::erase_if(shapes, [&](const Shape& shape) {
    return !spec_.document.space(shape).allows(config) || !broken_rule(plan(config, shape), shape).empty();
  });
  return shapes;
}

Space SpecWorkload::space(const DeviceInfo& /*device*/, const Shape& shape) const {
  return spec_.document.space(shape);
}

std::vector<Parameter> SpecWorkload::transfers() const {
  if (spec_.buffer_flags.empty()) return {};
  return {{"buffers", spec_.buffer_flags, false}};
}

Config SpecWorkload::default_config(const DeviceInfo& device, const Shape& shape) const {
  const Space valid = space_for(*this, device, shape);
  if (valid.allows(spec_.document.defaults)) return spec_.document.defaults;
  const Listing first = valid.list(1);
  if (!first.points.empty()) return valid.config(first.points[0]);
  Random random(0);
  if (const auto any = first.complete ? std::vector<Point>{} : valid.sample(1, random); !any.empty())
    return valid.config(any[0]);
  const Plan wanted = plan(spec_.document.defaults, shape);
  if (const std::string rule = broken_rule(wanted, shape); !rule.empty() && space(device, shape).allows(wanted.config))
    refuse("No configuration of {} can be launched at {}; for the default, {}.", traits().spec, to_string(shape), rule);
  if (const std::string cause = first.complete ? spec_.document.emptying_condition(shape) : ""; !cause.empty())
    fail(Status::no_result, "{}; loosen it, or give other values.", cause);
  if (!first.complete) {
    fail(Status::no_result,
         "The search for a valid configuration of {} gave up, though there may be some; give a Default that meets the "
         "conditions, or narrow the values.",
         traits().spec);
  }
  const std::string limit = broken_limit(wanted, shape, device);
  fail(Status::no_result, "No configuration of {} meets its conditions and the limits of {}{}{}.", traits().spec,
       device.title(), limit.empty() ? "" : "; for the default, ", limit);
}

void SpecWorkload::require_runnable(const DeviceInfo& device, const Shape& shape) const {
  require_files(spec_, shape);
  require_room(spec_, device, shape);
  for (const Shape& other : spec_.check_sizes) require_room(spec_, device, other);
  if (!spec_.kernel.plan.global.empty() && !(spec_.reference && spec_.reference->plan.global.empty())) return;
  const Config usual = default_config(device, shape);
  for (const Kernel* side : {&spec_.kernel, spec_.reference ? &*spec_.reference : nullptr}) {
    if (side == nullptr || !side->plan.global.empty()) continue;
    try {
      unroll(side->with_config(usual), as_values(shape));
    } catch (const Error& error) {
      refuse("{} cannot run at {} with {}: {}.", traits().name, to_string(shape), to_string(usual), error.what());
    }
  }
}

Plan SpecWorkload::plan(const Config& config, const Shape& /*shape*/) const {
  Plan plan = spec_.kernel.with_config(config);
  if (!spec_.buffer_flags.empty()) plan.buffers = buffers_of(config);
  return plan;
}

}  // namespace hnstune::spec
