#include "cli/measured.hpp"

#include <fmt/ranges.h>

#include "core/text.hpp"
#include "opencl/pipeline.hpp"

namespace hnstune::cli {
namespace {

class MeasuredFacts {
 public:
  MeasuredFacts(const DeviceInfo& device, const Measured& measured) : device_(device), measured_(measured) {
    add_arithmetic();
    add_memory();
    add_the_rest();
  }

  Facts facts;

 private:
  void add(const std::string& label, const std::string& text, bool is_known) {
    if (is_known) facts.emplace_back(label, text);
  }

  [[nodiscard]] std::string with_spread(const std::string& text, const std::string& path) const {
    return measured_.spread.contains(path)
               ? fmt::format("{} ({:.0f}%)", text, std::ceil(100 * measured_.spread.at(path)))
               : text;
  }

  [[nodiscard]] std::string figure(double rate, const std::string& unit, const std::string& path) const {
    return with_spread(with_prefix(rate) + unit, path);
  }

  void add_rates(const std::string& label, const std::string& path, const std::map<std::string, double>& rates,
                 const std::string& unit, const std::string& remark = "") {
    std::vector<std::string> items;
    for (const std::string& name : natural_keys(rates))
      items.push_back(name + " " + figure(rates.at(name), unit, fmt::format("{}.{}", path, name)));
    add(label, fmt::format("{}{}", fmt::join(items, ", "), remark), !rates.empty());
  }

  void add_arithmetic() {
    add("warp", fmt::format("{} lanes of 32 bits", measured_.warp), measured_.warp > 1);
    add_rates("peaks", "peaks", measured_.peaks, "op/s", "; a multiply-add is two");
    add_rates("matrix units", "matrix_peaks", measured_.matrix_peaks, "op/s");
    add_rates("popcounts", "popcounts", measured_.popcounts, "/s", ", counted by lane");
    for (const auto& [unit, rate] : measured_.units) {
      add(unit,
          fmt::format("{}, which is {} pairs/s of 512 bits", figure(rate, "bit/s", "units." + unit),
                      with_prefix(rate / 512)),
          rate > 0);
    }
  }

  void add_memory() {
    add_rates("reads", "bandwidth", measured_.bandwidth, "B/s");
    add("a + b stream", figure(measured_.stream, "B/s", "stream"), measured_.stream > 0);
    const Curve &updates = measured_.update_curve, &latencies = measured_.latency_curve;
    if (!updates.empty())
      add("in place",
          figure(updates.back().second, "B/s", fmt::format("update_curve.{}", updates.back().first)) +
              " read and written",
          true);
    for (size_t i = 0; i < measured_.caches.size(); ++i) {
      const CacheLevel& cache = measured_.caches[i];
      add(fmt::format("L{} cache", i + 1),
          fmt::format("about {}, {} a load, {}", bytes_text(cache.bytes), duration_text(cache.latency),
                      byte_rate(cache.bandwidth)),
          true);
    }
    if (!latencies.empty())
      add("memory latency",
          with_spread(duration_text(latencies.back().second) + " a load",
                      fmt::format("latency_curve.{}", latencies.back().first)),
          true);
    add("cache",
        fmt::format("speeds up reads up to {}; the driver reports {}", bytes_text(measured_.cache_bytes),
                    bytes_text(device_.cache_bytes)),
        measured_.cache_bytes > 0 && measured_.caches.empty());
    add("local memory", figure(measured_.local_bandwidth, "B/s", "local_bandwidth"), measured_.local_bandwidth > 0);
    add("images", figure(measured_.image_bandwidth, "B/s", "image_bandwidth"), measured_.image_bandwidth > 0);
  }

  void add_the_rest() {
    add("atomics",
        fmt::format("local {}, global {}", figure(measured_.local_atomics, "/s", "local_atomics"),
                    figure(measured_.global_atomics, "/s", "global_atomics")),
        measured_.local_atomics > 0);
    add("empty kernel", with_spread(duration_text(measured_.kernel_seconds), "kernel_seconds"),
        measured_.kernel_seconds > 0);
    add("on the host",
        fmt::format("{} a launch, {} a build", duration_text(measured_.launch_seconds),
                    duration_text(measured_.build_seconds)),
        measured_.launch_seconds > 0);
    add("event times", measured_.events_trusted ? "agree with the host's clock" : "false; the host's clock stands in",
        !facts.empty());
    for (const char* name : transfer_names) {
      if (!measured_.transfers.contains(name)) continue;
      const TransferRates& rates = measured_.transfers.at(name);
      const std::string both = fmt::format("up {}, down {}", byte_rate(rates.upload), byte_rate(rates.download));
      add(name,
          fmt::format("{}: {}; {}", transfer_flags(name),
                      rates.upload > 0 ? with_spread(both, std::string("transfers.") + name) : rates.evidence,
                      rates.verdict),
          true);
    }
  }

  const DeviceInfo& device_;
  const Measured& measured_;
};

}  // namespace

Facts measured_facts(const DeviceInfo& device, const Measured& measured) {
  return MeasuredFacts(device, measured).facts;
}

}  // namespace hnstune::cli
