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

}  // namespace

HammingWorkload::HammingWorkload() : Workload(builtin_traits("xor-hamming", kernel_source, 1, "word")) {}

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

Plan HammingWorkload::plan(const Config& config) const {
  const Word word(text(config, "word"));
  Plan plan{config, "all_distances"};
  plan.options = fmt::format("{} -DTILE={} -DCARRY_SAVE={:d}", word.options(), number(config, "tile"),
                             text(config, "count") == "carry_save");
  const int64_t unit = std::max<int64_t>(word.bits(), 64);
  plan.size_defines = {{"BITS", "bits"},
                       {"ONE_QUERY", "queries == 1"},
                       {"WORDS", fmt::format("(bits + {}) // {} * {}", unit - 1, unit, unit / word.bits())}};
  set_launch_rules(plan, number(config, "tile"));
  // A work-item takes fewer long queries, which keeps its loops under the 65,535 turns that some runtimes allow.
  plan.global.push_back(fmt::format("ceil(queries / max(1, min({}, {} // bits)))", number(config, "batch"),
                                    max_bits / 2 / number(config, "tile")));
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
