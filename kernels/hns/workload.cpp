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
const char* const wide_source =
#include "hns/wide.cl.inc"
    ;

/// With more, a work-group's 32-bit sums could wrap.
constexpr int64_t most_numbers_in_a_group = 1 << 19;
/// A work-item of wide.cl ends by waiting for its streamed stores, which costs a fifth of the rate after only 16 steps.
constexpr int64_t wide_steps_in_an_item = 256;

std::vector<Value> widths(const DeviceInfo& device) {
  return device.int64 ? std::vector<Value>{"long2", "long4", "long8", "long16"}
                      : std::vector<Value>{"uint4", "uint8", "uint16"};
}

/// A driver that prefers scalars fills its vectors with work-items instead, and rusticl then takes seconds for wide.cl.
bool suits_wide(const DeviceInfo& device) { return device.is_cpu() && device.preferred_long_width > 1; }

int64_t numbers_in_a_work_item(const Config& config) {
  return number(config, "items") * lanes_of(config) * (is_wide(config) ? wide_steps_in_an_item : 1);
}

std::string upper(std::string word) {
  for (char& c : word) c = static_cast<char>(std::toupper(c));
  return word;
}

}  // namespace

HnsWorkload::HnsWorkload(Operation operation)
    : Workload(builtin_traits(std::string("hns-") + operation_names.at(static_cast<size_t>(operation)),
                              {kernel_source, wide_source}, 1, "width")),
      operation_(operation) {}

std::vector<Shape> HnsWorkload::shapes(const DeviceInfo& device, const Shape& asked) const {
  const Shape shape =
      overlay({{"n", round_up<int64_t>(device.streaming_bytes() / (bytes_in() + bytes_out()), 4096)}}, asked);
  check_shape(traits().name, shape, {{"n", 1 << 30}});
  return {shape};
}

std::vector<Shape> HnsWorkload::awkward_shapes(const Config& config, const Shape& /*shape*/) const {
  const int64_t group = std::max<int64_t>(number(config, "work_group"), 1) * numbers_in_a_work_item(config);
  return {{{"n", 1}}, {{"n", 1009}}, {{"n", 2 * group - 1}}, {{"n", group + 1}}};
}

Space HnsWorkload::space(const DeviceInfo& device, const Shape& /*shape*/) const {
  const std::vector<Value> items =
      is_sum() ? std::vector<Value>{1, 4, 16, 64, 256, 1024, 4096} : std::vector<Value>{1, 2, 4, 16};
  std::vector<Value> all_widths = widths(device);
  if (suits_wide(device) && !is_sum()) all_widths.insert(all_widths.end(), {"wide", "wide_stream"});
  Space space{{{"width", all_widths}, work_group_parameter(device, !is_sum()), {"items", items, false}}, {}};
  if (is_sum()) {
    space.require([](const Config& config) {
      return number(config, "work_group") * number(config, "items") * lanes_of(config) <= most_numbers_in_a_group;
    });
  } else {
    space.parameters.push_back({"carry", {"floor", "select", "divide"}});
    // wide.cl has one kind of carry, and a larger work-group would only repeat what `items` does.
    space.require([](const Config& config) {
      return !is_wide(config) || (number(config, "work_group") == 1 && text(config, "carry") == "floor");
    });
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
  std::vector<Config> all{with(guess, {{"carry", "select"}}), with(guess, {{"carry", "divide"}})};
  if (suits_wide(device)) {
    const bool fits_cache = work(shape).bytes <= static_cast<double>(device.cache_bytes);
    all.insert(all.begin(), with(guess, {{"width", fits_cache ? "wide" : "wide_stream"}, {"work_group", 1}}));
  }
  return all;
}

// Chunks let transfers overlap, so where memory is not shared the flags are compared with the most of them.
Config HnsWorkload::transfer_guess(const DeviceInfo& device) const {
  return device.unified_memory ? Workload::transfer_guess(device) : Config{{"chunks", 16}};
}

Plan HnsWorkload::plan(const Config& config, const Shape& /*shape*/) const {
  Plan plan{.config = config, .entry = "hns"};
  std::string options = "-DOPERATION=" + upper(traits().name.substr(4));
  if (is_wide(config)) {
    options += fmt::format(" -DVARIANT -DSTREAM={:d}", text(config, "width") == "wide_stream");
  } else {
    const Word load(text(config, "width"));
    options += fmt::format(" -DLOAD={} -DLANES={} -DCARRY=BY_{}", load.vector(), lanes_of(config),
                           is_sum() ? "DIVIDE" : upper(text(config, "carry")));
    plan.needs_int64 = load.lane_bits == 64;
  }
  plan.programs = {{options, {}, traits().source}};
  set_launch_rules(plan, numbers_in_a_work_item(config));
  plan.local_bytes = is_sum() ? "20" : "0";
  plan.buffers = buffers_of(config);
  plan.in_place = config.contains("access") && text(config, "access") == "in_place";

  const Rule numbers = "16 * n";
  plan.memory = {{"first_bad", Access::read_write, "4", std::to_string(UINT32_MAX)},
                 {"a", plan.in_place ? Access::read_write : Access::read_only, numbers}};
  if (is_sum()) plan.memory.push_back({"totals", Access::read_write, "40", "0"});
  if (!is_sum() && !plan.in_place) plan.memory.push_back({"out", Access::write_only, numbers});
  const std::string result = plan.memory.back().name;
  if (has_second_array(operation_)) plan.memory.push_back({"b", Access::read_only, numbers});
  if (operation_ == Operation::scale) plan.memory.push_back({"factor", Access::read_only, "64"});
  const std::string second = plan.memory.back().name == result ? "a" : plan.memory.back().name;
  plan.steps = {plan.whole_launch({buffer_argument("a"), buffer_argument(second), buffer_argument(result),
                                   buffer_argument("first_bad"), uint_argument("n", "n")})};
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
