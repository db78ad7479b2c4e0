#include "kernels/hns/workload.hpp"

#include <fmt/format.h>

#include "kernels/builtin.hpp"
#include "kernels/hns/batch.hpp"
#include "opencl/word.hpp"

namespace hnstune::hns {
namespace {

const char* const kernel_source =
#include "hns/hns.cl.inc"
    ;

/// With more, a work-group's 32-bit sums could wrap.
constexpr int64_t most_numbers_in_a_group = 1 << 19;

std::vector<Value> widths(const DeviceInfo& device) {
  return device.int64 ? std::vector<Value>{"long2", "long4", "long8", "long16"}
                      : std::vector<Value>{"uint4", "uint8", "uint16"};
}

std::string upper(std::string word) {
  for (char& c : word) c = static_cast<char>(std::toupper(c));
  return word;
}

}  // namespace

HnsWorkload::HnsWorkload(Operation operation)
    : Workload(builtin_traits(std::string("hns-") + operation_names.at(static_cast<size_t>(operation)), kernel_source,
                              1, "width")),
      operation_(operation) {}

std::vector<Shape> HnsWorkload::shapes(const DeviceInfo& device, const Shape& asked) const {
  const Shape shape =
      overlay({{"n", round_up<int64_t>(device.streaming_bytes() / (bytes_in() + bytes_out()), 4096)}}, asked);
  check_shape(traits().name, shape, {{"n", 1 << 30}});
  return {shape};
}

std::vector<Shape> HnsWorkload::awkward_shapes(const Config& config, const Shape& /*shape*/) const {
  const int64_t group = std::max<int64_t>(number(config, "work_group"), 1) * number(config, "items") * lanes_of(config);
  return {{{"n", 1}}, {{"n", 1009}}, {{"n", 2 * group - 1}}, {{"n", group + 1}}};
}

Space HnsWorkload::space(const DeviceInfo& device, const Shape& /*shape*/) const {
  const std::vector<Value> items =
      is_sum() ? std::vector<Value>{1, 4, 16, 64, 256, 1024, 4096} : std::vector<Value>{1, 2, 4, 16};
  Space space{{{"width", widths(device)}, work_group_parameter(device, !is_sum()), {"items", items, false}}, {}};
  if (is_sum()) {
    space.require([](const Config& config) {
      return number(config, "work_group") * number(config, "items") * lanes_of(config) <= most_numbers_in_a_group;
    });
  } else {
    space.parameters.push_back({"carry", {"floor", "select", "divide"}});
  }
  return space;
}

std::vector<Parameter> HnsWorkload::transfers() const {
  std::vector<Parameter> parameters = Workload::transfers();
  parameters.push_back({"chunks", {1, 4, 16}, false});
  if (!is_sum()) parameters.push_back({"access", {"split", "in_place"}, false});
  return parameters;
}

Config HnsWorkload::default_config(const DeviceInfo& device, const Shape& /*shape*/) const {
  if (is_sum()) return {{"width", widths(device)[0]}, {"work_group", group_up_to(device, 64)}, {"items", 16}};
  return {{"width", widths(device)[0]}, {"work_group", 0}, {"items", 1}, {"carry", "floor"}};
}

std::vector<Config> HnsWorkload::guesses(const DeviceInfo& device, const Shape& shape) const {
  Config guess = default_config(device, shape);
  guess["work_group"] = group_up_to(device, 256);
  if (device.is_cpu()) guess["width"] = widths(device).back();
  if (is_sum())
    return {with(guess, device.is_cpu() ? Config{{"work_group", 1}, {"items", 1024}} : Config{{"items", 64}})};
  return {with(guess, {{"carry", "select"}}), with(guess, {{"carry", "divide"}})};
}

Plan HnsWorkload::plan(const Config& config) const {
  const Word load(text(config, "width"));
  Plan plan{config, "hns"};
  plan.options = fmt::format("-DOPERATION={} -DLOAD={} -DLANES={} -DCARRY=BY_{}", upper(traits().name.substr(4)),
                             load.vector(), lanes_of(config), is_sum() ? "DIVIDE" : upper(text(config, "carry")));
  set_launch_rules(plan, lanes_of(config) * number(config, "items"));
  plan.local_bytes = is_sum() ? "20" : "0";
  plan.needs_int64 = load.lane_bits == 64;
  plan.buffers = buffers_of(config);
  plan.in_place = config.contains("access") && text(config, "access") == "in_place";
  return plan;
}

Work HnsWorkload::work(const Shape& shape) const {
  const std::array units{"additions", "subtractions", "multiplications", "scalings", "normalizations", "numbers"};
  const std::array what{"addition", "subtraction",   "multiplication",
                        "scaling",  "normalization", "number added to the total"};
  const auto index = static_cast<size_t>(operation_);
  const int64_t bytes = bytes_in() + bytes_out();
  return {units.at(index), fmt::format("one four-digit HNS {}, {} bytes", what.at(index), bytes),
          static_cast<double>(shape.at("n")), static_cast<double>(shape.at("n") * bytes)};
}

Demand HnsWorkload::demand(const Config& /*config*/, const Shape& shape) const {
  return {static_cast<double>(shape.at("n") * bytes_in()), static_cast<double>(shape.at("n") * bytes_out())};
}

}  // namespace hnstune::hns
