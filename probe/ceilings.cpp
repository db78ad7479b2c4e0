#include "probe/ceilings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"

namespace hnstune {

std::pair<std::string, double> highest(const std::map<std::string, double>& rates) {
  std::pair<std::string, double> best;
  for (const auto& entry : rates) {
    if (entry.second > best.second) best = entry;
  }
  return best;
}

Bound least_time(const Demand& demand, Scenario scenario, const DeviceInfo& device, const Measured& measured) {
  Bound bound;
  const auto consider = [&](const std::string& ceiling, double amount, double rate) {
    if (rate > 0 && amount / rate > bound.seconds) bound = {ceiling, amount / rate};
  };
  const double bytes = demand.bytes_in + demand.bytes_out;
  // The curve steps by factors of two, and a driver may report too little, so take the larger with room to spare.
  const int64_t cache = std::max({device.cache_bytes, 2 * measured.cache_bytes, int64_t{16} << 20});
  const bool streams = bytes >= static_cast<double>(std::min(4 * cache, device.streaming_bytes())) * 0.99;
  if (streams) consider("memory bandwidth", bytes, std::max(measured.stream, highest(measured.bandwidth).second));
  if (demand.unit.empty()) {
    consider("popcount rate", demand.popcounts, highest(measured.popcounts).second);
    consider("popcount rate", demand.popcount_bits, measured.popcount_bits);
  } else if (measured.units.contains(demand.unit)) {
    consider(demand.unit + " rate", demand.popcount_bits, measured.units.at(demand.unit));
  }
  if (scenario == Scenario::roundtrip && !device.unified_memory) {
    TransferRates best;
    for (const auto& [name, rates] : measured.transfers)
      best = {std::max(best.upload, rates.upload), std::max(best.download, rates.download)};
    consider("upload rate", demand.bytes_in, best.upload);
    consider("download rate", demand.bytes_out, best.download);
  }
  return bound;
}

std::vector<std::string> advice(const DeviceInfo& device, const Measured& measured) {
  std::vector<std::string> lines;
  const auto [word, rate] = highest(measured.bandwidth);
  const std::string preferred =
      device.preferred_long_width > 1 ? fmt::format("long{}", device.preferred_long_width) : "long";
  lines.push_back(fmt::format("Load {} for bandwidth", word));
  if (measured.bandwidth.contains(preferred)) {
    lines.back() += fmt::format("; the driver prefers {}, which reaches {:.0f}% of it", preferred,
                                100 * measured.bandwidth.at(preferred) / rate);
  }
  lines.back() += '.';
  std::map<std::string, double> round_trips;
  for (const auto& [name, rates] : measured.transfers) round_trips[name] = std::min(rates.upload, rates.download);
  if (const std::string best = highest(round_trips).first; !best.empty()) {
    lines.push_back(fmt::format("Move data with {} buffers, which are {}.", best, measured.transfers.at(best).verdict));
  }
  lines.push_back(fmt::format("Make work-groups a multiple of {}, and give a launch at least {} of work.",
                              device.warp > 0 ? device.warp : measured.preferred_multiple,
                              duration_text(20 * measured.launch_seconds)));
  if (measured.cache_bytes > 0) {
    lines.push_back(fmt::format("Time streaming kernels on over {} MiB: the cache speeds up reads up to {} KiB.",
                                std::max<int64_t>(measured.cache_bytes >> 18, 1), measured.cache_bytes >> 10));
  }
  if (!measured.events_trusted) lines.emplace_back("Time with the host's clock: this driver's event times are false.");
  return lines;
}

}  // namespace hnstune
