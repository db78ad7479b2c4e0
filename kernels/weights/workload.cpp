#include "kernels/weights/workload.hpp"

#include <bit>
#include <cmath>

#include "core/error.hpp"
#include "kernels/builtin.hpp"
#include "kernels/weights/basis.hpp"
#include "kernels/weights/settings.hpp"

namespace hnstune::weights {
namespace {

const char* const kernel_source =
#include "weights/weights.cl.inc"
    ;
const char* const cosets_source =
#include "weights/cosets.cl.inc"
    ;

const std::vector<std::string> spanning_words{"uint", "long", "long2", "long3", "long4", "long8", "long16"};

/// One row of a shape's code is odd, and so outer.
int64_t inner_rows(const Shape& shape) { return std::min<int64_t>(shape.at("k") - 1, 30); }

/// An unfolded walk, with its histogram where the kind of device likes it.
Config native_walk(const DeviceInfo& device) {
  const bool cpu = device.is_cpu();
  return {{"unit", Pairs::plain},
          {"tile", 1},
          {"word", "uint"},
          {"fold", 0},
          {"pack", 1},
          {"steps", 1024},
          {"rows", "global"},
          {"copies", 1},
          {"histogram", cpu ? "private" : "local"},
          {"work_group", cpu ? 1 : group_up_to(device, 256)}};
}

/// Whether a CPU counts into its private bins at the same rate in every process, and under load.
bool has_steady_bins(const Settings& s, int64_t length) {
  constexpr int64_t page = 4 << 10, few_copies = 4;
  if (s.histogram != "private" || !s.pairs.is_plain()) return true;
  const int64_t bytes = (2 * length + 8) * s.copies;
  // Bins that fill a core's first cache halve the rate once the core is shared.
  if (s.lane_bits == 0) return s.copies <= few_copies || bytes <= 4 * page;
  // A vector's offsets are read from memory between the counts. If a busy bin has the same place in another page, some
  // physical pages make each read wait for it. A work-group's arrays lie far apart.
  return s.group == 1 && (s.copies == 1 || bytes + ((s.word.bits() / 8) << s.fold) <= page);
}

/// The shallowest fold whose classes take one word each, with `slack` columns to spare in a word.
Config folded(const DeviceInfo& device, const Shape& shape, const std::string& word, int64_t slack) {
  const int64_t lane_bits = Word(word).lane_bits;
  int64_t fold = 3;
  while (fold < max_fold && ((lane_bits - slack) << fold) < shape.at("n")) ++fold;
  Config config =
      with(native_walk(device),
           {{"word", word}, {"fold", fold}, {"pack", lane_bits / 16}, {"rows", device.is_cpu() ? "global" : "local"}});
  for (const int64_t copies : {2, 4}) {
    const Config more = with(config, {{"copies", copies}});
    if (Word(word).lanes > 1 && has_steady_bins(Settings(more), shape.at("n"))) config = more;
  }
  return fit(config, device, shape.at("n"), inner_rows(shape));
}

/// The dimension at which a tuned kernel runs for some milliseconds on a device of this size.
int64_t default_dimension(const DeviceInfo& device) {
  return (device.is_cpu() ? 24 : 27) + static_cast<int64_t>(std::bit_width<uint64_t>(device.compute_units));
}

Traits own_traits() {
  Traits traits = builtin_traits("xor-weights", {kernel_source, Pairs::source_with(cosets_source)}, 1, "word", 4);
  traits.uses_units = true;
  traits.round_trip_share = 0.08;  // It moves only a few kilobytes.
  return traits;
}

}  // namespace

WeightsWorkload::WeightsWorkload() : Workload(own_traits()) {}

std::vector<Shape> WeightsWorkload::shapes(const DeviceInfo& device, const Shape& asked) const {
  const int64_t length = overlay({{"n", 500}}, asked).at("n");
  // Longer rows get fewer of them, so that a run takes as long.
  const int64_t dimension = default_dimension(device) - static_cast<int64_t>(std::bit_width<uint64_t>(length / 1024));
  const Shape shape = overlay({{"n", length}, {"k", std::clamp<int64_t>(dimension, 1, length)}}, asked);
  check_shape(traits().name, shape, {{"n", max_length}, {"k", std::min<int64_t>(length, max_dimension)}});
  return {shape};
}

std::vector<Shape> WeightsWorkload::awkward_shapes(const Config& config, const Shape& shape) const {
  const int64_t few = std::min(Settings(config).fixed_bits() + 2, shape.at("n"));
  return {{{"n", 1}, {"k", 1}}, {{"n", 127}, {"k", 17}}, {{"n", shape.at("n")}, {"k", few}}};
}

Space WeightsWorkload::space(const DeviceInfo& device, const Shape& shape) const {
  std::vector<std::string> words = spanning_words;
  words.emplace_back("short16");
  std::vector<Value> histograms{"private", "local", "replicated"};
  if (device.has("cl_khr_int64_base_atomics")) histograms.emplace_back("global");
  const std::vector<Value> units = Pairs::units(device, {});
  Space space{{{"unit", units},
               {"tile", units.size() > 1 ? std::vector<Value>{1, 2, 4, 8} : std::vector<Value>{1}},
               {"word", usable_words(device, words)},
               {"fold", {0, 1, 2, 3, 4, 5, max_fold}},
               {"pack", {1, 2, 4}},
               {"histogram", histograms},
               {"copies", {1, 2, 4, 32}},
               {"rows", {"global", "constant", "local"}},
               {"steps", {16, 64, 256, 1024, 4096, 16384}, false},
               work_group_parameter(device, false)},
              {}};
  space.require([shape](const Config& config) {
    const Settings settings(config);
    // Each kind of kernel ignores one of these.
    if (number(config, settings.pairs.is_plain() ? "tile" : "pack") != 1) return false;
    return settings.sound() && settings.fixed_bits() <= inner_rows(shape);
  });
  return space;
}

// All of these may be as fast as any while they are tuned.
void WeightsWorkload::narrow(Space& space, const DeviceInfo& device, const Shape& shape) const {
  if (!device.is_cpu()) return;
  space.require([length = shape.at("n")](const Config& config) { return has_steady_bins(Settings(config), length); });
  // With few work-groups, a launch waits for its slowest core. It holds half of the codewords.
  constexpr double groups_a_core = 8, small_group_words = 1 << 20;
  const double share = std::exp2(shape.at("k") - 1) / (groups_a_core * static_cast<double>(device.compute_units));
  space.require([most_words = std::max(share, small_group_words)](const Config& config) {
    const Settings s(config);
    return static_cast<double>(s.group << (s.fixed_bits() + s.step_bits)) <= most_words;
  });
}

Config WeightsWorkload::default_config(const DeviceInfo& device, const Shape& shape) const {
  const Config textbook{
      {"word", device.int64 ? "long" : "uint"}, {"histogram", "local"}, {"work_group", group_up_to(device, 64)}};
  return fit(with(native_walk(device), textbook), device, shape.at("n"), inner_rows(shape));
}

std::vector<Config> WeightsWorkload::guesses(const DeviceInfo& device, const Shape& shape) const {
  const bool cpu = device.is_cpu();
  // A runtime that prefers scalars vectorises by itself, and can take half a minute to compile wide vectors.
  const bool vectors = cpu && device.preferred_long_width > 1;
  const Config first = vectors ? folded(device, shape, "short16", 8) : folded(device, shape, "uint", 0);
  // Few steps first, because some runtimes cut a work-item's loops short.
  std::vector<Config> guesses{with(first, {{"steps", cpu ? 64 : 256}}), first};
  if (cpu && device.int64)
    guesses.insert(guesses.end(), {folded(device, shape, "long4", 0), folded(device, shape, "long", 0)});
  if (!cpu) guesses.insert(guesses.end(), {with(guesses[0], {{"rows", "global"}}), folded(device, shape, "uint", 8)});
  const auto on_unit = [&](const Config& changes) {
    return fit(with(with(native_walk(device), {{"word", "long"}}), changes), device, shape.at("n"), inner_rows(shape));
  };
  if (device.has("vpopcnt")) guesses.push_back(on_unit({{"unit", "vpopcnt"}, {"tile", 2}, {"copies", 4}}));
  // A matrix product takes longer with each 256 bits, where a deeper fold does not.
  if (device.has("mma")) {
    guesses.insert(shape.at("n") <= 512 ? guesses.begin() : guesses.end(),
                   on_unit({{"unit", "mma"}, {"tile", 8}, {"work_group", group_up_to(device, 128)}}));
  }
  return guesses;
}

std::map<std::string, Config> WeightsWorkload::baselines(const DeviceInfo& device, const Shape& shape) const {
  std::map<std::string, Config> unfolded;
  for (const Value& word : usable_words(device, spanning_words)) {
    unfolded["unfolded " + to_string(word)] =
        fit(with(native_walk(device), {{"word", word}}), device, shape.at("n"), 0);
  }
  return unfolded;
}

Plan WeightsWorkload::plan(const Config& config, const Shape& /*shape*/) const {
  Plan plan = make_plan(config);
  plan.programs[0].source = traits().source;
  return plan;
}

Work WeightsWorkload::work(const Shape& shape) const {
  return {"codewords", fmt::format("the weight of one codeword of {} bits, counted", shape.at("n")),
          std::exp2(shape.at("k")), 0};
}

Demand WeightsWorkload::demand(const Config& config, const Shape& shape) const {
  const Settings settings(config);
  if (const Pairs& pairs = settings.pairs; pairs.is_special())
    return {.popcount_bits = std::exp2(shape.at("k")) * static_cast<double>(shape.at("n")), .unit = pairs.unit};
  const int64_t lanes = settings.fewest_words(shape.at("n")) * (settings.fold > 0 ? 1 : settings.word.lanes);
  // The ceiling is measured on lanes of 32 bits and more, and a vector unit counts twice as many of 16.
  const double popcounts =
      std::exp2(shape.at("k") - (settings.word.lane_bits == 16 ? 1 : 0)) * static_cast<double>(lanes);
  return {0, 0, popcounts, std::exp2(shape.at("k") - settings.fold) * static_cast<double>(shape.at("n"))};
}

}  // namespace hnstune::weights
