// Finding devices, here or in the database, and choosing among them.
#pragma once

#include "api/selection.hpp"
#include "api/workspace.hpp"
#include "core/clock.hpp"
#include "core/os/host.hpp"

namespace hnstune {

/// What a runtime may take to list its devices.
inline constexpr Seconds survey_deadline{20};

std::vector<DeviceInfo> infos_of(const std::vector<Snapshot>& snapshots);
/// Asks the drivers, and refuses a host without devices. Kernel and flag details are kept for devices that have not
/// changed.
HostSurvey survey_host(const Database& database, const Control& control, Seconds deadline = survey_deadline);
/// A database that cannot be written only earns a warning, and false.
bool try_to_store_probe(const Workspace& workspace, const std::vector<Snapshot>& snapshots);
/// Surveys, and stores the probe.
std::vector<Snapshot> find_devices(const Database& database, const Control& control);
/// By index, by a piece of the name, or "all".
std::vector<size_t> pick_devices(const std::vector<DeviceInfo>& devices, const std::string& wanted);
/// The same. Unusable devices are left out of "all", and refused otherwise.
std::vector<Instance> usable_devices(const std::vector<Snapshot>& snapshots, const std::string& wanted,
                                     const Control& control);
/// Finds and picks, for work that stores nothing else, and so only tries to store the probe.
/// If one of the workloads has variants for special units, those are tried where that has not been done.
std::vector<Instance> open_devices(const Workspace& workspace, const std::string& wanted,
                                   const Workloads& workloads = {});
/// The same trials, for devices that were found already. They are stored.
void try_new_units(const Database& database, std::vector<Snapshot>& snapshots, const std::string& wanted,
                   const Workloads& workloads, const Control& control);
/// Without a driver: from this host's last probe, and then from the other devices in the database.
std::vector<DeviceInfo> stored_devices(const Database& database, const std::string& wanted, const Control& control);

/// Makes timings on one device take turns, across databases and users.
os::HostLock take_turn(const Instance& device, const Control& control);

}  // namespace hnstune
