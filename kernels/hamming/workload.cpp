#include "kernels/hamming/workload.hpp"

#include <bit>

#include "core/error.hpp"
#include "kernels/builtin.hpp"
#include "kernels/hamming/scan.hpp"
#include "opencl/word.hpp"

namespace hnstune::hamming {
namespace {

const char* const kernel_source =
#include "hamming/hamming.cl.inc"
    ;

double pair_count(const Shape& shape) { return static_cast<double>(shape.at("n") * shape.at("queries")); }

void set_scan_rules(Plan& plan, const Rule& vectors) {
  const int64_t tile = number(plan.config, "tile");
  set_launch_rules(plan, tile, vectors);
  // A work-item takes fewer long queries, which keeps its loops under the 65,535 turns that some runtimes allow.
  plan.global.push_back(
      fmt::format("ceil(queries / max(1, min({}, {} // bits)))", number(plan.config, "batch"), max_bits / 2 / tile));
}

void add_all_distances(Plan& plan) {
  plan.entry = "all_distances";
  plan.memory.push_back({"distances", Access::write_only, "4 * n * queries"});
  plan.steps = {plan.whole_launch({buffer_argument("vectors"), buffer_argument("queries"), uint_argument("n", "n"),
                                   uint_argument("query_count", "queries"), buffer_argument("distances")})};
}

/// A search by radius has a `top` of zero, and takes all vectors in one round. `before` counts the vectors that earlier
/// runs took, which tells how tight the limits are already.
void add_near_pairs(Plan& plan) {
  plan.entry = "near_pairs";
  // Each round takes seven times the vectors before it, and so adds about 7 * top hits to a query. Ten rounds are 2^30.
  plan.variables = {
      {"before", "0"},
      {"first_round", "max(64, 2 * top) if top else n"},
      {"capacity", "min(max(queries * (first_round + 70 * top), 2**16) if top else 2**20, n * queries, 2**23)"}};
  plan.memory.insert(plan.memory.end(), {{"limits", Access::read_write, "4 * queries", "bits + 1"},
                                         {"tally", Access::scratch, "4 * queries * (bits + 1)"},
                                         {"found", Access::read_write, "4", "0"},
                                         {"hits", Access::write_only, "12 * capacity"}});
  const Argument queries = uint_argument("query_count", "queries");
  const Argument limits = buffer_argument("limits");
  const Argument tally = buffer_argument("tally");
  Plan round{.config = plan.config, .entry = plan.entry};
  set_scan_rules(round, "end - first");
  const Step scan =
      round.whole_launch({buffer_argument("vectors"), buffer_argument("queries"), uint_argument("first", "first"),
                          uint_argument("end", "end"), queries, limits, tally, buffer_argument("found"),
                          buffer_argument("hits"), uint_argument("capacity", "capacity")});
  const Step tighten{.name = "tighten",
                     .arguments = {limits, tally, queries, uint_argument("top", "top")},
                     .global = {"(queries + 63) // 64 * 64"},
                     .when = "end < n"};
  plan.steps = {
      {.kind = Step::Kind::fill, .arguments = {tally, uint_argument("zero", "0")}},
      set_step("end", "0"),
      loop_step("end < n", {set_step("first", "end"),
                            set_step("end", "min(n, first + max(first_round, 7 * (before + first)))"), scan, tighten})};
}

}  // namespace

HammingWorkload::HammingWorkload() : Workload(builtin_traits("xor-hamming", {kernel_source}, 1, "word")) {}

std::vector<Shape> HammingWorkload::shapes(const DeviceInfo& device, const Shape& asked) const {
  const auto complete = [&](const Shape& given) {
    Shape shape = overlay({{"n", 1}, {"bits", 512}, {"queries", 1}}, given);
    check_shape(traits().name, shape, {{"n", 1 << 30}, {"bits", max_bits}, {"queries", 1 << 16}, {"top", 1 << 24}});
    // As many vectors as defeat the cache, or as make a run of some milliseconds where there are many queries.
    const int64_t bytes = round_up<int64_t>(shape.at("bits"), 64) / 8;
    const auto units = static_cast<int64_t>(std::bit_floor<uint64_t>(device.compute_units));
    const int64_t compared = (units << (device.is_cpu() ? 29 : 30)) / shape.at("queries");
    const int64_t streamed =
        device.streaming_bytes() / (shape.contains("top") ? bytes : std::max(bytes, 4 * shape.at("queries")));
    shape["n"] = std::max<int64_t>(std::min(streamed, compared / bytes), 1);
    return overlay(shape, given);
  };
  if (!asked.empty()) return {complete(asked)};
  return {complete({}), complete({{"queries", 1024}, {"top", 10}})};
}

std::vector<Shape> HammingWorkload::awkward_shapes(const Config& config, const Shape& shape) const {
  const int64_t group = std::max<int64_t>(number(config, "work_group"), 1) * number(config, "tile");
  return {overlay(shape, {{"n", 1}, {"queries", 1}}), overlay(shape, {{"n", group + 1}, {"queries", 3}}),
          overlay(shape, {{"n", 1009}, {"queries", 17}, {"bits", 131}})};
}

Space HammingWorkload::space(const DeviceInfo& device, const Shape& shape) const {
  return {{{"word", usable_words(device, {"uint", "uint4", "long", "long2", "long4", "long8", "long16"})},
           {"count", {"plain", "carry_save"}},
           {"tile", {1, 2, 4}},
           {"batch", shape.at("queries") > 16 ? std::vector<Value>{16, 64, 256} : std::vector<Value>{64}, false},
           work_group_parameter(device, true)},
          {}};
}

Config HammingWorkload::default_config(const DeviceInfo& device, const Shape& /*shape*/) const {
  return {{"word", device.int64 ? "long" : "uint"}, {"count", "plain"}, {"tile", 1}, {"batch", 64}, {"work_group", 0}};
}

std::vector<Config> HammingWorkload::guesses(const DeviceInfo& device, const Shape& shape) const {
  const Config plain = with(default_config(device, shape), {{"work_group", group_up_to(device, 256)}});
  if (device.is_cpu()) return {plain, with(plain, {{"word", "long4"}}), with(plain, {{"word", "long8"}})};
  const Config saved = with(plain, {{"word", "uint4"}, {"count", "carry_save"}});
  return {saved, with(saved, {{"tile", 2}})};
}

Plan HammingWorkload::plan(const Config& config, const Shape& shape) const {
  const Word word(text(config, "word"));
  const int64_t unit = std::max<int64_t>(word.bits(), 64);
  const Rule units = fmt::format("(bits + {}) // {}", unit - 1, unit);
  Plan plan{config};
  plan.programs = {
      {fmt::format("{} -DTILE={} -DCARRY_SAVE={:d}", word.options(), number(config, "tile"),
                   text(config, "count") == "carry_save"),
       {{"BITS", "bits"}, {"ONE_QUERY", "queries == 1"}, {"WORDS", fmt::format("{} * {}", units, unit / word.bits())}},
       traits().source}};
  plan.memory = {{"vectors", Access::read_only, fmt::format("{} * {} * n", units, unit / 8)},
                 {"queries", Access::read_only, fmt::format("{} * {} * queries", units, unit / 8)}};
  set_scan_rules(plan, "n");
  shape.contains("top") ? add_near_pairs(plan) : add_all_distances(plan);
  plan.needs_int64 = word.lane_bits == 64;
  plan.buffers = buffers_of(config);
  return plan;
}

Work HammingWorkload::work(const Shape& shape) const {
  const Demand bytes = demand({{"count", "plain"}}, shape);
  return {"pairs", fmt::format("the distance of one pair of {}-bit vectors", shape.at("bits")), pair_count(shape),
          bytes.bytes_in + bytes.bytes_out};
}

Demand HammingWorkload::demand(const Config& config, const Shape& shape) const {
  const int64_t bits = shape.at("bits");
  const int64_t counted = text(config, "count") == "carry_save" ? bits / 2 : bits;
  return {static_cast<double>((shape.at("n") + shape.at("queries")) * ceil_div<int64_t>(bits, 8)),
          shape.contains("top") ? 0 : 4 * pair_count(shape), pair_count(shape),
          pair_count(shape) * static_cast<double>(counted)};
}

}  // namespace hnstune::hamming
