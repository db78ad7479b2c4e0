#include "kernels/distance/workload.hpp"

#include "core/error.hpp"
#include "kernels/builtin.hpp"
#include "kernels/distance/blocks.hpp"
#include "kernels/pairs/pairs.hpp"

namespace hnstune::min_distance {
namespace {

const char* const light_sums_source =
#include "distance/distance.cl.inc"
    ;

Traits distance_traits() {
  Traits traits = builtin_traits("xor-distance", {"", Pairs::source_with(light_sums_source)}, 1, "tile");
  traits.uses_units = true;
  return traits;
}

double sum_count(const Shape& shape) {
  return static_cast<double>(blocks_of(shape) * shape.at("run") * shape.at("run"));
}

}  // namespace

DistanceWorkload::DistanceWorkload() : Workload(distance_traits()) {}

std::vector<Shape> DistanceWorkload::shapes(const DeviceInfo& device, const Shape& asked) const {
  // Some milliseconds for a winner, in many more teams than run at once.
  Shape shape =
      overlay(shape_of(4 * device.compute_units, device.is_cpu() ? longest_run / 2 : longest_run, 128), asked);
  shape["run"] = std::min(shape["run"], shape["n"]);
  check_shape(
      traits().name, shape,
      {{"n", std::min<int64_t>(shape["run"], longest_run) << 14}, {"run", longest_run}, {"bits", max_sieve_bits}});
  return {shape};
}

std::vector<Shape> DistanceWorkload::awkward_shapes(const Config& config, const Shape& shape) const {
  const int64_t bits = shape.at("bits");
  return {shape_of(1, 1, bits), shape_of(3, Pairs(config).held() + 1, bits), shape_of(6, 1009, 131)};
}

Space DistanceWorkload::space(const DeviceInfo& device, const Shape& /*shape*/) const {
  std::vector<Value> units = Pairs::units(device, Pairs::portable_units(device));
  units.erase(units.begin());
  Space space{{{"unit", units},
               {"count", {"plain", "carry_save"}},
               {"tile", {1, 2, 4, 8}},
               work_group_parameter(device, false)},
              {}};
  space.require([](const Config& config) {
    const Pairs pairs(config);
    const int64_t group = number(config, "work_group");
    // A work-item with lanes has a core to itself, so that larger groups would only share the work out less evenly.
    return group % pairs.team() == 0 && (pairs.lanes() == 1 || group == 1) && !(pairs.is_special() && pairs.carry_save);
  });
  return space;
}

Config DistanceWorkload::default_config(const DeviceInfo& device, const Shape& /*shape*/) const {
  return {{"unit", "scalar"}, {"count", "plain"}, {"tile", 1}, {"work_group", group_up_to(device, 64)}};
}

std::vector<Config> DistanceWorkload::guesses(const DeviceInfo& device, const Shape& shape) const {
  const int64_t bits = shape.at("bits");
  std::vector<Config> all;
  const auto add = [&](const char* unit, bool carry_save, int64_t tile, int64_t group) {
    all.push_back(fit({{"unit", unit},
                       {"count", carry_save ? "carry_save" : "plain"},
                       {"tile", tile},
                       {"work_group", group_up_to(device, group)}},
                      device, bits));
  };
  if (device.has("mma")) add("mma", false, 8, 128);
  if (device.has("vpopcnt")) add("vpopcnt", false, 4, 1);
  if (const char* lanes = Pairs::native_lanes(device)) add(lanes, bits > 256, 2, 1);
  add("scalar", bits > 64, 4, 64);
  return all;
}

Config DistanceWorkload::fit(Config config, const DeviceInfo& device, int64_t bits) const {
  const auto fits = [&] { return broken_limit(plan(config, {}), shape_of(1, 1, bits), device).empty(); };
  const Pairs pairs(config);
  // What a work-item holds should stay in its registers: 96 on a GPU, or 24 vectors on a CPU.
  const int64_t held_bits = pairs.team() > 1 ? Pairs::matrix_bits : device.is_cpu() ? 768 : 3072;
  while (number(config, "tile") > 1 && number(config, "tile") * bits > held_bits)
    config["tile"] = number(config, "tile") / 2;
  while (number(config, "work_group") > pairs.team() && !fits())
    config["work_group"] = round_up(number(config, "work_group") / 2, pairs.team());
  return config;
}

Plan DistanceWorkload::plan(const Config& config, const Shape& /*shape*/) const {
  const Pairs pairs(config);
  Plan plan{.config = config, .entry = "light_sums"};
  pairs.add_program(plan, "bits", false);
  plan.programs[0].source = traits().source;
  plan.variables = {{"weighed", "(bits + 63) // 64 * 2"}, {"labels", "0"}, {"stride", "weighed"}, {"limit", "1"}};
  const Rule blocks = "((n + run - 1) // run)";
  plan.memory = {{"vectors", Access::read_only},
                 {"blocks", Access::read_only, "16 * " + blocks},
                 {"middles", Access::read_only},
                 {"tally", Access::read_write, "", "0"}};
  set_launch_rules(plan, 1,
                   fmt::format("{} * ((run + {}) // {}) * {}", blocks, pairs.held() - 1, pairs.held(), pairs.team()));
  std::vector<Argument> arguments;
  arguments.reserve(plan.memory.size());
  for (const Buffer& buffer : plan.memory) arguments.push_back(buffer_argument(buffer.name));
  arguments.insert(arguments.end(), {uint_argument("block_count", blocks), uint_argument("span", "run")});
  for (const char* name : {"stride", "weighed", "labels", "limit"}) arguments.push_back(uint_argument(name, name));
  plan.steps = {plan.whole_launch(arguments)};
  // CPU runtimes keep the private memory of a whole work-group on one stack.
  constexpr int64_t most_private_bits = 1 << 24;
  const int64_t vectors = number(config, "work_group") * (pairs.held() / pairs.team() + 6);
  plan.conditions = {fmt::format("bits <= {}", std::min(max_sieve_bits, most_private_bits / vectors))};
  return plan;
}

Work DistanceWorkload::work(const Shape& shape) const {
  return {"codewords", fmt::format("the weight of {} bits of one codeword, held against a limit", shape.at("bits")),
          sum_count(shape), 0};
}

Demand DistanceWorkload::demand(const Config& config, const Shape& shape) const {
  return Pairs(config).demand(sum_count(shape), shape.at("bits"));
}

}  // namespace hnstune::min_distance
