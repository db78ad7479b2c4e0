#include "probe/ceilings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "probe/caches.hpp"

namespace hnstune {
namespace {

/// Popcounts of any width are counted as words of so many bits, to stand beside other operations.
constexpr double bits_a_word = 32;

double rate_in(const std::map<std::string, double>& rates, const std::string& name) {
  return rates.contains(name) ? rates.at(name) : 0;
}

bool crosses_a_bus(Scenario scenario, const DeviceInfo& device) {
  return scenario == Scenario::roundtrip && !device.unified_memory;
}

double seconds_to_move(const Demand& demand, double working_set, const Measured& measured) {
  const double both_ways = most_from(measured.update_curve, working_set);
  const double reads = std::max({most_from(measured.cache_curve, working_set), measured.stream, both_ways / 2});
  // Writes may ride along with reads, so whichever of the two limits is the tighter holds.
  return std::max(demand.bytes_in / reads, (demand.bytes_in + demand.bytes_out) / std::max(reads, both_ways));
}

/// The last level also stands for a set that one core cannot keep there, but all together can.
std::string level_name(double working_set, bool is_cached, const std::vector<CacheLevel>& caches) {
  size_t level = 0;
  while (level < caches.size() && working_set > static_cast<double>(caches[level].bytes)) ++level;
  if (caches.empty() || (level == caches.size() && !is_cached)) return "memory";
  return fmt::format("L{}", std::min(level + 1, caches.size()));
}

Bound memory_bound(const Demand& demand, const DeviceInfo& device, const Measured& measured) {
  const double bytes = demand.bytes_in + demand.bytes_out;
  if (bytes <= 0 || measured.stream <= 0) return {};
  const double working_set = demand.working_set > 0 ? std::min(demand.working_set, bytes) : bytes;
  const double seconds = seconds_to_move(demand, working_set, measured);
  const bool is_cached = cached_gain * seconds < seconds_to_move(demand, INFINITY, measured);
  // The curve steps by factors of two, and a driver may report too little, so take the larger with room to spare.
  const int64_t cache = std::max({device.cache_bytes, 2 * measured.cache_bytes, int64_t{16} << 20});
  const bool streams = bytes >= static_cast<double>(std::min(4 * cache, device.streaming_bytes())) * 0.99;
  return {level_name(working_set, is_cached, measured.caches) + " bandwidth", Bound::Kind::memory, bytes,
          bytes / seconds, streams && !demand.bytes_are_estimated};
}

Bound popcount_bound(const Demand& demand, const Measured& measured) {
  const double words = demand.popcount_bits / bits_a_word;
  if (!demand.unit.empty())
    return {demand.unit + " rate", Bound::Kind::operations, words, rate_in(measured.units, demand.unit) / bits_a_word,
            true};
  const double by_lanes = highest(measured.popcounts).second * words / std::max(demand.popcounts, 1.0);
  return {"popcount rate", Bound::Kind::operations, words, std::min(by_lanes, measured.popcount_bits / bits_a_word),
          true};
}

Bound arithmetic_bound(std::string type, double count, const Measured& measured) {
  // Halves can always be worked on as floats.
  if (type == "fp16" && rate_in(measured.peaks, "fp16") < rate_in(measured.peaks, "fp32")) type = "fp32";
  return {type + " peak", Bound::Kind::operations, count,
          type.starts_with(matrix_prefix) ? rate_in(measured.matrix_peaks, type.substr(matrix_prefix.size()))
                                          : rate_in(measured.peaks, type)};
}

}  // namespace

std::pair<std::string, double> highest(const std::map<std::string, double>& rates) {
  std::pair<std::string, double> best;
  for (const auto& entry : rates) {
    if (entry.second > best.second) best = entry;
  }
  return best;
}

std::vector<Suite> suites_for(const Demand& demand, Scenario scenario, const DeviceInfo& device) {
  std::set<Suite> suites;
  if (demand.bytes_in + demand.bytes_out > 0) suites.insert(Suite::memory);
  if (suites.contains(Suite::memory) && crosses_a_bus(scenario, device)) suites.insert(Suite::transfers);
  if (demand.popcount_bits > 0) suites.insert(demand.unit.empty() ? Suite::popcounts : Suite::units);
  for (const auto& [type, count] : demand.arithmetic)
    suites.insert(type.starts_with(matrix_prefix) ? Suite::matrix : Suite::peaks);
  return {suites.begin(), suites.end()};
}

std::vector<Bound> bounds_of(const Demand& demand, Scenario scenario, const DeviceInfo& device,
                             const Measured& measured) {
  std::vector<Bound> bounds{memory_bound(demand, device, measured), popcount_bound(demand, measured)};
  for (const auto& [type, count] : demand.arithmetic) bounds.push_back(arithmetic_bound(type, count, measured));
  if (crosses_a_bus(scenario, device)) {
    TransferRates best;
    for (const auto& [name, rates] : measured.transfers)
      best = {std::max(best.upload, rates.upload), std::max(best.download, rates.download)};
    bounds.push_back({"upload rate", Bound::Kind::transfer, std::min(demand.bytes_in, demand.most_uploaded),
                      best.upload, !demand.bytes_are_estimated});
    bounds.push_back({"download rate", Bound::Kind::transfer, std::min(demand.bytes_out, demand.most_downloaded),
                      best.download, !demand.bytes_are_estimated});
  }
  std::erase_if(bounds, [](const Bound& bound) { return bound.amount <= 0 || bound.rate <= 0; });
  if (!bounds.empty() && measured.kernel_seconds > 0)
    bounds.push_back({"launch rate", Bound::Kind::launch, 1, 1 / measured.kernel_seconds});
  std::ranges::stable_sort(bounds, std::greater{}, &Bound::seconds);
  return bounds;
}

}  // namespace hnstune
