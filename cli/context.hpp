// What all subcommands share: the global options, the database, and the choice of devices and kernels.
#pragma once

#include <spdlog/spdlog.h>

#include "api/lookup.hpp"
#include "tuner/device_evaluator.hpp"

namespace hnstune::cli {

struct Context {
  std::string db;
  bool json = false;
  Status status = Status::done;  ///< for a command that has printed its result and yet must not exit with 0

  [[nodiscard]] std::filesystem::path db_path() const;
  [[nodiscard]] Database read_db() const { return Database::for_reading(db_path()); }
  [[nodiscard]] Database write_db() const { return Database::for_writing(db_path()); }
};

/// The options that name kernels and a size.
struct Selection {
  std::string device = "0", spec, size, scenario;
  std::vector<std::string> kernels;

  [[nodiscard]] std::optional<Scenario> chosen_scenario() const;
  /// The built-in kernels named, then the spec's.
  [[nodiscard]] std::vector<std::shared_ptr<const Workload>> workloads() const;
  /// Whether stored rows belong to the selection. `names` are the kernels', or none for all.
  [[nodiscard]] bool matches(const Question& question, const std::vector<std::string>& names) const;
  [[nodiscard]] std::vector<std::string> names() const;
};

void print(const std::string& text);
void print_json(const Json& json);
void warn(const std::string& sentence);

std::vector<DeviceInfo> infos_of(const std::vector<Snapshot>& snapshots);
/// Asks the drivers. Kernel and flag details of the stored probe are kept for devices that have not changed.
std::vector<Snapshot> find_devices(const Database& database, Seconds deadline = Seconds(20));
/// Stores a probe. A database that cannot be written only earns a warning.
void refresh_probe(const Context& context, const std::vector<Snapshot>& snapshots);
/// By index, by a piece of the name, or "all". Unusable devices are left out of "all", and refused otherwise.
std::vector<Instance> usable_devices(const std::vector<Snapshot>& snapshots, const std::string& wanted);
std::vector<size_t> pick_devices(const std::vector<DeviceInfo>& devices, const std::string& wanted);
/// Probes, refreshes the stored probe, and picks.
std::vector<Instance> open_devices(const Context& context, const std::string& wanted);
/// Without a driver: from this host's last probe, and then from the other devices in the database.
std::vector<DeviceInfo> stored_devices(const Database& database, const std::string& wanted);
Descriptor take_turn(const Instance& device);

std::shared_ptr<const Workload> load_spec(const std::string& path, bool show_warnings);
/// A result's kernel as it is now: a user's is read again from its spec, if that is still there.
KernelRef current_kernel(const Result& result);

}  // namespace hnstune::cli
