#include "kernels/hamming/workload.hpp"

#include <bit>

#include "core/error.hpp"
#include "formats/vector_file.hpp"
#include "kernels/builtin.hpp"
#include "kernels/hamming/plan.hpp"
#include "kernels/pairs/pairs.hpp"
#include "opencl/word.hpp"

namespace hnstune::hamming {
namespace {

const char* const plain_source =
#include "hamming/hamming.cl.inc"
    ;
const char* const search_source =
#include "hamming/search.cl.inc"
    ;

const std::vector<Value> search_tiles{1, 2, 3, 4, 6, 8};

double pair_count(const Shape& shape) { return static_cast<double>(shape.at("n") * shape.at("queries")); }

Traits search_traits(Metric metric) {
  const bool hamming = metric == Metric::hamming;
  Traits traits = builtin_traits(hamming ? "xor-hamming" : "xor-tanimoto",
                                 {hamming ? plain_source : "", Pairs::source_with(search_source)}, 1, "tile");
  traits.uses_units = true;
  return traits;
}

/// Whether the values go together, and no other values give the same kernel.
bool is_sound_search(const Config& config) {
  const Pairs pairs(config);
  const int64_t group = number(config, "work_group");
  if (pairs.unit != "mma" && (pairs.tile > 4 || pairs.tile == 3)) return false;
  if (pairs.is_plain()) return number(config, "batch") <= 256;
  return (!config.contains("word") || text(config, "word") == "uint") && group > 0 && group % pairs.team() == 0 &&
         !(pairs.is_special() && pairs.carry_save);
}

}  // namespace

int64_t matrix_tile(int64_t bits) {
  int64_t most = 1;
  for (const Value& tile : search_tiles) {
    if (std::get<int64_t>(tile) * round_up<int64_t>(bits, 256) <= Pairs::matrix_bits) most = std::get<int64_t>(tile);
  }
  return most;
}

HammingWorkload::HammingWorkload(Metric metric) : Workload(search_traits(metric)), metric_(metric) {}

std::vector<Shape> HammingWorkload::shapes(const DeviceInfo& device, const Shape& asked) const {
  const Shape usual = is_hamming() ? Shape{{"n", 1}, {"bits", 512}, {"queries", 1}}
                                   : Shape{{"n", 1}, {"bits", 2048}, {"queries", 1024}, {"top", 10}};
  const auto complete = [&](const Shape& given) {
    Shape shape = overlay(usual, given);
    check_shape(traits().name, shape,
                {{"n", 1 << 30},
                 {"bits", is_hamming() ? max_bits : max_tanimoto_bits},
                 {"queries", 1 << 16},
                 {"top", 1 << 24}});
    // As many vectors as defeat the cache, or as make a run of some milliseconds where there are many queries.
    const int64_t bytes = round_up<int64_t>(shape.at("bits"), 64) / 8;
    const auto units = static_cast<int64_t>(std::bit_floor<uint64_t>(device.compute_units));
    const int64_t compared = (units << (device.is_cpu() ? 29 : 30)) / shape.at("queries");
    const int64_t streamed =
        device.streaming_bytes() / (shape.contains("top") ? bytes : std::max(bytes, 4 * shape.at("queries")));
    shape["n"] = std::max<int64_t>(std::min(streamed, compared / bytes), 1);
    return overlay(shape, given);
  };
  if (!asked.empty() || !is_hamming()) return {complete(asked)};
  return {complete({}), complete({{"queries", 1024}, {"top", 10}})};
}

std::vector<Shape> HammingWorkload::awkward_shapes(const Config& config, const Shape& shape) const {
  const Pairs pairs(config);
  const int64_t group = std::max<int64_t>(number(config, "work_group"), 1) / pairs.team() * pairs.held();
  return {overlay(shape, {{"n", 1}, {"queries", 1}}), overlay(shape, {{"n", group + 1}, {"queries", 3}}),
          overlay(shape, {{"n", 1009}, {"queries", 17}, {"bits", 131}})};
}

Space HammingWorkload::space(const DeviceInfo& device, const Shape& shape) const {
  const bool searches = shape.contains("top");
  std::vector<Value> batches{64};
  if (shape.at("queries") > 16) batches = {16, 64, 256};
  if (shape.at("queries") > 256 && searches) batches.emplace_back(1024);
  Space space{{{"count", {"plain", "carry_save"}},
               {"tile", searches && device.has("mma") ? search_tiles : std::vector<Value>{1, 2, 4}},
               {"batch", batches, false},
               work_group_parameter(device, is_hamming())},
              {}};
  if (is_hamming()) {
    space.parameters.insert(
        space.parameters.begin(),
        {"word", usable_words(device, {"uint", "uint4", "long", "long2", "long4", "long8", "long16"})});
  }
  if (!searches) return space;
  std::vector<Value> units = Pairs::units(device, Pairs::portable_units(device));
  if (!is_hamming()) units.erase(units.begin());
  space.parameters.insert(space.parameters.begin(), {"unit", units});
  space.require(is_sound_search);
  return space;
}

Config HammingWorkload::default_config(const DeviceInfo& device, const Shape& shape) const {
  Config config{{"count", "plain"}, {"tile", 1}, {"batch", 64}};
  if (!is_hamming()) return with(config, {{"unit", "scalar"}, {"work_group", group_up_to(device, 64)}});
  if (shape.contains("top")) config["unit"] = Pairs::plain;
  return with(config, {{"word", device.int64 ? "long" : "uint"}, {"work_group", 0}});
}

std::vector<Config> HammingWorkload::guesses(const DeviceInfo& device, const Shape& shape) const {
  const Config usual = with(default_config(device, shape), {{"work_group", group_up_to(device, 256)}});
  std::vector<Config> all;
  if (shape.contains("top") && shape.at("bits") <= max_tanimoto_bits) {
    const int64_t queries = shape.at("queries");
    Config teams = with(usual, {{"batch", queries > 256 ? 1024 : queries > 16 ? 256 : 64}});
    if (is_hamming()) teams["word"] = "uint";
    const auto add = [&](const char* unit, const char* count, int64_t tile, int64_t group) {
      all.push_back(
          with(teams, {{"unit", unit}, {"count", count}, {"tile", tile}, {"work_group", group_up_to(device, group)}}));
    };
    if (device.has("mma")) add("mma", "plain", matrix_tile(shape.at("bits")), 128);
    if (device.has("vpopcnt")) add("vpopcnt", "plain", 4, 1);
    if (const char* lanes = Pairs::native_lanes(device))
      add(lanes, shape.at("bits") > 256 ? "carry_save" : "plain", 2, 1);
    add("scalar", "carry_save", 2, 64);
  }
  // The plain kernel is somewhat faster than the last of those.
  auto place = static_cast<ptrdiff_t>(all.empty() ? 0 : all.size() - 1);
  const auto add_plain = [&](const Config& changes) { all.insert(all.begin() + place++, with(usual, changes)); };
  if (is_hamming() && device.is_cpu()) {
    add_plain({});
    add_plain({{"word", "long4"}});
    add_plain({{"word", "long8"}});
  } else if (is_hamming()) {
    for (const int tile : {1, 2}) add_plain({{"word", "uint4"}, {"count", "carry_save"}, {"tile", tile}});
  }
  return all;
}

Plan HammingWorkload::plan(const Config& config, const Shape& shape) const {
  Plan plan = is_hamming() && !shape.contains("top") ? all_distances_plan(config)
                                                     : near_pairs_plan(metric_, config, shape.contains("mutual"));
  plan.programs[0].source = traits().source;
  return plan;
}

Work HammingWorkload::work(const Shape& shape) const {
  const Demand bytes = demand({}, shape);
  return {"pairs",
          fmt::format("the {} of one pair of {}-bit vectors", is_hamming() ? "distance" : "Tanimoto similarity",
                      shape.at("bits")),
          pair_count(shape), bytes.bytes_in + bytes.bytes_out};
}

Demand HammingWorkload::demand(const Config& config, const Shape& shape) const {
  const int64_t bits = shape.at("bits");
  Demand demand = Pairs(config).demand(pair_count(shape), bits);
  demand.bytes_in = static_cast<double>((shape.at("n") + shape.at("queries")) * ceil_div<int64_t>(bits, 8));
  demand.bytes_out = shape.contains("top") ? 0 : 4 * pair_count(shape);
  return demand;
}

}  // namespace hnstune::hamming
