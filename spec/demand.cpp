// What one run of a user's kernel does, by its spec's counts or else by the sizes of its arguments.
#include "core/error.hpp"
#include "core/expression.hpp"
#include "core/text.hpp"
#include "spec/workload.hpp"

namespace hnstune::spec {
namespace {

double amount_of(const Spec& spec, const Rule& rule, const std::string& key, const Shape& shape) {
  const std::string where = spec.document.kernel().where() + "." + key;
  const Value value = DataScope{spec.document.defaults, shape}.evaluate(spec.document.over_all_values(rule), where);
  return located(where, [&] { return as_real(value); });
}

/// Zero where only the data or the configuration can tell.
double size_in_bytes(const Spec& spec, const Argument& argument, const Shape& shape) {
  if (!argument.is_memory() || argument.access == Access::scratch || argument.size_varies || reads_data(argument.size))
    return 0;
  if (argument.size.empty()) return static_cast<double>(std::filesystem::file_size(require_file(argument.fill, shape)));
  return amount_of(spec, argument.size, "Arguments", shape) * static_cast<double>(argument.layout.bytes());
}

/// The bytes of the arguments that a kernel gets or gives.
struct Traffic {
  double all = 0, read = 0, written = 0;
  bool is_complete = true;  ///< the data decides the size of none
};

Traffic traffic_of(const Spec& spec, const Shape& shape) {
  Traffic traffic;
  for (const Argument& argument : spec.arguments) {
    const double bytes = argument.check.count.empty() ? size_in_bytes(spec, argument, shape) : 0;
    if (argument.access != Access::scratch && reads_data(argument.size)) traffic.is_complete = false;
    traffic.all += bytes;
    if (argument.access != Access::write_only) traffic.read += bytes;
    if (argument.access == Access::write_only || argument.checked) traffic.written += bytes;
  }
  return traffic;
}

/// The narrowest floats among the arguments, which have the highest peak as a rule; single precision without any.
std::string float_type(const Spec& spec) {
  std::set<size_t> sizes;
  for (const Argument& argument : spec.arguments) {
    if (argument.is_memory() && argument.layout.type.kind == 'f') sizes.insert(argument.layout.type.bytes);
  }
  return fmt::format("fp{}", sizes.empty() ? 32 : 8 * *sizes.begin());
}

/// For units such as FLOP, GFLOPS and MFLOP/s; zero for any other.
double flop_in(const std::string& unit) {
  double factor = 1;
  for (const char* prefix : {"", "k", "m", "g", "t"}) {
    if (lower(unit).starts_with(prefix + std::string("flop"))) return factor;
    factor *= 1000;
  }
  return 0;
}

}  // namespace

Work SpecWorkload::work(const Shape& shape) const {
  const bool estimated = spec_.bytes.empty();
  return {spec_.unit,
          spec_.operations == "1" ? "one run of " + traits().name
                                  : fmt::format("one of the {} {} of a run", spec_.operations, spec_.unit),
          amount_of(spec_, spec_.operations, "Operations", shape),
          estimated ? traffic_of(spec_, shape).all : amount_of(spec_, spec_.bytes, "Bytes", shape), estimated};
}

Demand SpecWorkload::demand(const Config& /*config*/, const Shape& shape) const {
  const Work counted = work(shape);
  const Traffic traffic = traffic_of(spec_, shape);
  // The spec does not say which way its bytes go, so they are shared out as those of its arguments are.
  const double share_out = traffic.all > 0 ? traffic.written / (traffic.read + traffic.written) : 0.5;
  Demand demand{.bytes_in = counted.bytes * (1 - share_out),
                .bytes_out = counted.bytes * share_out,
                .working_set = traffic.is_complete ? traffic.all : 0,
                .bytes_are_estimated = counted.bytes_are_estimated,
                .most_uploaded = traffic.read,
                .most_downloaded = traffic.written};
  for (const auto& [type, rule] : spec_.arithmetic) {
    if ((demand.arithmetic[type] = amount_of(spec_, rule, "Arithmetic." + type, shape)) < 0)
      refuse("{}.Arithmetic.{} is negative; give the operations of one run.", spec_.document.kernel().where(), type);
  }
  if (spec_.arithmetic.empty() && spec_.operations != "1" && flop_in(spec_.unit) > 0)
    demand.arithmetic[float_type(spec_)] = counted.operations * flop_in(spec_.unit);
  return demand;
}

}  // namespace hnstune::spec
