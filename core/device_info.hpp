// What is known of a device, as plain data.
#pragma once

#include <array>
#include <optional>

#include "core/value.hpp"

namespace hnstune {

/// The source of a warp width that no vendor query gave.
inline constexpr const char* preferred_multiple_hint = "hint: the preferred work-group multiple";

/// Instructions that count bits, which no extension announces: NVIDIA's 1-bit matrix product, and x86's VPOPCNT.
inline constexpr std::array<const char*, 2> special_units{"mma", "vpopcnt"};

using Properties = std::map<std::string, Value>;

/// The identity and the limits of a device: all that spaces, plans and lookups need.
struct DeviceInfo {
  std::string name, platform, vendor, driver;
  std::string board;  ///< the model, where the driver hides it outside the name
  std::string type;   ///< gpu, accelerator, cpu or other
  int64_t compute_units = 1;
  int64_t max_work_group = 1;
  std::vector<int64_t> max_work_items{1, 1, 1};
  int64_t local_bytes = 0, constant_bytes = 0, global_bytes = 0, max_allocation = 0, cache_bytes = 0;
  int64_t preferred_long_width = 0;
  int64_t warp = 0;            ///< as far as the driver tells; zero where unknown
  int64_t group_multiple = 0;  ///< what it suggests for work-groups, which but for a CPU is the same
  std::string warp_source = "unknown";
  bool int64 = true, unified_memory = false;
  std::vector<std::string> extensions;
  /// "ok" for each special unit that a trial found to work, and else what went wrong. None before its trial.
  std::map<std::string, std::string> units;
  /// All of them, where this comes from a snapshot. They are stored only with that.
  std::shared_ptr<const Properties> properties;

  /// A numeric or boolean one by its OpenCL name, if it is at hand.
  [[nodiscard]] std::optional<int64_t> property(const std::string& property_name) const;
  [[nodiscard]] std::string model() const;
  /// The same for two models whose names differ only in the version numbers that some drivers put there.
  [[nodiscard]] std::string lineage() const;
  [[nodiscard]] std::string title() const { return board.empty() ? name : name + " (" + board + ")"; }
  [[nodiscard]] bool is_cpu() const { return type == "cpu"; }
  /// An extension, or a special unit that works.
  [[nodiscard]] bool has(const std::string& extension) const;
  /// Takes over the trials of the same model and driver, unless this host's CPU rules one of their units out.
  void adopt_units(const DeviceInfo& tried);
  /// The largest one-dimensional work-group.
  [[nodiscard]] int64_t widest_group() const { return std::min(max_work_group, max_work_items.at(0)); }
  /// The bytes that a streaming kernel must touch for the cache not to flatter it.
  [[nodiscard]] int64_t streaming_bytes() const;
};

/// An installable client driver: its file in the vendors folder, and the library that the file names.
struct Runtime {
  std::string file, library;
};

/// One device of one host, and how a worker finds it again.
struct Instance {
  DeviceInfo info;
  int index = 0;
  std::string host, uuid;
  Runtime runtime;
  int ordinal = 0;       ///< among the devices of its runtime
  std::string unusable;  ///< the reason, if no kernel can be tuned on it

  [[nodiscard]] std::string id() const;
};

/// A platform, or a runtime that has none, which offers no device.
struct IdlePlatform {
  std::string name, version, library;

  bool operator==(const IdlePlatform&) const = default;
  [[nodiscard]] std::string title() const { return name.empty() ? library + " (which gives no platform)" : name; }
};

/// All that a driver says of a device.
struct Snapshot {
  Instance instance;
  Properties properties;
  std::map<std::string, std::string> failed_queries;
  std::map<std::string, Properties> kernels;
  std::map<std::string, std::string> memory_flags;  ///< "ok", or what went wrong
};

/// What the runtimes of a host offer.
struct HostSurvey {
  std::vector<Snapshot> devices;
  std::vector<IdlePlatform> idle_platforms;
};

}  // namespace hnstune
