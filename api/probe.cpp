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
    observer.working(static_cast<double>(snapshot.kernels.size()) / static_cast<double>(builtin_workloads().size() + 1),
                     "building " + workload->traits().name);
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
  HostSurvey survey = survey_host(workspace.read_db(), control, options.timeout);
  std::vector<Snapshot>& snapshots = survey.devices;
  const bool stores = try_to_store_probe(workspace, snapshots);
  const Database database = workspace.read_db();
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
      if (options.measure) {
        const os::HostLock turn = take_turn(snapshot.instance, control);
        if (!device.ceilings().measure_all(observer.working, stores)) status = Status::failed;
        measured = device.ceilings().measured();
      }
    }
    observer.device(snapshot, measured);
  }
  observer.idle(survey.idle_platforms);
  if (stores) try_to_store_probe(workspace, snapshots);
  return snapshots[0].instance.unusable.empty() ? status : Status::no_device;
}

}  // namespace hnstune
