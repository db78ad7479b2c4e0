#include "kernels/pairs/pairs.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace hnstune {

// Lanes pay only where one work-item has a vector unit to itself.
std::vector<Value> Pairs::portable_units(const DeviceInfo& device) {
  return device.is_cpu() ? std::vector<Value>{"scalar", "lanes8", "lanes16"} : std::vector<Value>{"scalar"};
}

// A runtime that prefers scalars vectorises by itself, and can take half a minute to compile wide vectors.
const char* Pairs::native_lanes(const DeviceInfo& device) {
  if (!device.is_cpu() || device.preferred_long_width <= 1) return nullptr;
  return device.preferred_long_width >= 8 ? "lanes16" : "lanes8";
}

std::vector<Value> Pairs::units(const DeviceInfo& device, const std::vector<Value>& portable) {
  std::vector<Value> all{plain};
  all.insert(all.end(), portable.begin(), portable.end());
  for (const char* special : special_units) {
    if (device.has(special)) all.emplace_back(special);
  }
  return all;
}

std::string Pairs::source_with(const char* kernel) {
  return std::string(
#include "pairs/pairs.cl.inc"
             ) +
         kernel;
}

Pairs::Pairs(const Config& config)
    : unit(config.contains("unit") ? text(config, "unit") : plain),
      tile(config.contains("tile") ? number(config, "tile") : 1),
      carry_save(config.contains("count") && text(config, "count") == "carry_save") {}

bool Pairs::is_special() const { return std::ranges::count(special_units, unit) > 0; }

int64_t Pairs::lanes() const { return unit == "lanes8" ? 8 : unit == "lanes16" || unit == "vpopcnt" ? 16 : 1; }

Demand Pairs::demand(double pairs, int64_t bits) const {
  // Portable lanes count with no instruction for it. Each word takes at least an XOR and an addition.
  if (lanes() > 1 && !is_special()) return {.arithmetic = {{"int32", 2 * pairs * static_cast<double>(bits) / 32}}};
  return {.popcounts = pairs,
          .popcount_bits = pairs * static_cast<double>(carry_save ? bits / 2 : bits),
          .unit = is_special() ? unit : ""};
}

void Pairs::add_program(Plan& plan, const Rule& bits, bool shared) const {
  const char* macro = unit == "mma" ? "MMA" : unit == "vpopcnt" ? "VPOPCNT" : "LANEWISE";
  plan.programs = {{fmt::format("-DVARIANT -DUNIT={} -DLANES={} -DTILE={} -DCARRY_SAVE={:d} -DSHARED={:d}", macro,
                                lanes(), tile, carry_save, shared),
                    {{"UINTS", fmt::format("({} + 63) // 64 * 2", bits)}}}};
  if (is_special()) plan.extensions = {unit};
}

std::string special_unit_of(const Plan& plan) {
  const auto found = std::ranges::find_first_of(plan.extensions, special_units);
  return found == plan.extensions.end() ? "" : *found;
}

}  // namespace hnstune
