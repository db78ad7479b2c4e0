#include "api/probe.hpp"

#include "api/remote_device.hpp"
#include "api/units.hpp"
#include "kernels/table.hpp"

namespace hnstune {
namespace {

/// What needs a build. A driver that fails here costs only its own entries.
void inspect(RemoteDevice& device, Snapshot& snapshot, const ProbeObserver& observer) {
  snapshot.kernels.clear();
  for (const auto& workload : builtin_workloads()) {
    observer.building(
        static_cast<double>(snapshot.kernels.size()) / static_cast<double>(builtin_workloads().size() + 1),
        workload->traits().name);
    Properties& found = snapshot.kernels[workload->traits().name];
    try {
      found = device.call(remote::InspectKernel{id_of(*workload)});
    } catch (const Error& error) {
      found["error"] = error.what();
    }
    // A device with no vendor query still has a hint at its warp.
    DeviceInfo& info = snapshot.instance.info;
    if (const auto multiple = found.find("CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE");
        info.warp == 0 && multiple != found.end()) {
      info.warp = std::get<int64_t>(multiple->second);
      info.warp_source = preferred_multiple_hint;
    }
  }
  try {
    snapshot.memory_flags = device.call(remote::TryMemoryFlags{});
  } catch (const Error& error) {
    snapshot.memory_flags = {{"error", error.what()}};
  }
}

}  // namespace

Status probe(const Workspace& workspace, const ProbeOptions& options, const ProbeObserver& observer) {
  const Control& control = workspace.control;
  const Database database = workspace.write_db();
  std::vector<Snapshot> snapshots = find_devices(database, control, options.timeout);
  Status status = Status::done;
  for (const size_t index : pick_devices(infos_of(snapshots), options.device)) {
    Snapshot& snapshot = snapshots[index];
    std::optional<Measured> measured = database.measured(snapshot.instance.info);
    if (snapshot.instance.unusable.empty()) {
      if (!options.brief) {
        snapshot.instance.info.units.clear();
        try_units(snapshot.instance, control);
      }
      RemoteDevice device(snapshot.instance, options.timeout, database, control);
      if (!options.brief) inspect(device, snapshot, observer);
      try {
        if (options.measure) {
          const os::HostLock turn = take_turn(snapshot.instance, control);
          measured = device.measure();
        }
      } catch (const Error& error) {
        control.warn(fmt::format("Device {} could not be measured: {}", index, error.what()));
        status = Status::failed;
        measured.reset();
      }
    }
    observer.device(snapshot, measured);
  }
  database.save_probe(os::host_name(), snapshots);
  return snapshots[0].instance.unusable.empty() ? status : Status::no_device;
}

}  // namespace hnstune
