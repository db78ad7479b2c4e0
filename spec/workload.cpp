#include "spec/workload.hpp"

#include "core/expression.hpp"
#include "core/text.hpp"
#include "spec/data.hpp"

namespace hnstune::spec {

std::vector<Shape> SpecWorkload::shapes(const DeviceInfo& /*device*/, const Shape& asked) const {
  return {spec_.document.shape(asked)};
}

std::vector<Shape> SpecWorkload::awkward_shapes(const Config& config, const Shape& /*shape*/) const {
  std::vector<Shape> shapes = spec_.check_sizes;
  std::erase_if(shapes, [&](const Shape& shape) { return !spec_.document.space(shape).allows(config); });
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
  if (const auto first = valid.list(1); !first.empty()) return valid.config(first[0]);
  const std::string limit = broken_limit(plan(spec_.document.defaults), shape, device);
  fail(Status::no_result, "No configuration of {} meets its conditions and the limits of {}{}{}.", traits().spec,
       device.title(), limit.empty() ? "" : "; for the default, ", limit);
}

std::vector<Config> SpecWorkload::guesses(const DeviceInfo& device, const Shape& shape) const {
  return {default_config(device, shape)};
}

Plan SpecWorkload::plan(const Config& config) const {
  Plan plan = spec_.kernel.plan;
  plan.config = config;
  for (const Parameter& parameter : spec_.document.parameters) {
    if (!parameter.needs_build) continue;
    const Value& value = config.at(parameter.name);
    const std::string text = std::holds_alternative<bool>(value) ? std::to_string(as_integer(value)) : to_string(value);
    const char* quote = text.find(' ') == std::string::npos ? "" : "\"";
    plan.options += fmt::format("{}-D{}={}{}{}", plan.options.empty() ? "" : " ", parameter.name, quote, text, quote);
  }
  if (!spec_.buffer_flags.empty()) plan.buffers = buffers_of(config);
  return plan;
}

Config SpecWorkload::fixed_values(const Shape& shape) const {
  Config values(shape.begin(), shape.end());
  for (const Parameter& p : spec_.document.parameters)
    values[p.name] = p.values.size() == 1 ? p.values[0] : make_list(p.values);
  return values;
}

Work SpecWorkload::work(const Shape& shape) const {
  const auto amount = [&](const Rule& rule, const std::string& key) {
    const std::string where = spec_.document.kernel().where() + "." + key;
    const Value value = evaluate_rule(rule, fixed_values(shape), where);
    return located(where, [&] { return as_real(value); });
  };
  return {spec_.unit,
          spec_.operations == "1" ? "one run of " + traits().name
                                  : fmt::format("one of the {} {} of a run", spec_.operations, spec_.unit),
          amount(spec_.operations, "Operations"), amount(spec_.bytes, "Bytes")};
}

Demand SpecWorkload::demand(const Config& /*config*/, const Shape& shape) const {
  // The spec does not say which way its bytes go. Half each way is the least that a bus could have to do.
  const double half = work(shape).bytes / 2;
  return {half, half};
}

}  // namespace hnstune::spec
