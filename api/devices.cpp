#include "api/devices.hpp"

#include <set>
#include <thread>

#include "api/units.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "tuner/remote/runtimes.hpp"

namespace hnstune {
namespace {

bool has_piece(const DeviceInfo& device, const std::string& piece) {
  return lower(device.title()).find(lower(piece)) != std::string::npos ||
         (piece.size() == 16 && device.model() == piece);
}

/// Whether the workloads have any use for units.
bool learn_units(std::vector<Snapshot>& snapshots, const std::string& wanted, const Workloads& workloads,
                 const Control& control) {
  if (std::ranges::none_of(workloads, [](const auto& workload) { return workload->traits().uses_units; })) return false;
  for (const size_t i : pick_devices(infos_of(snapshots), wanted)) {
    Instance& device = snapshots[i].instance;
    if (device.unusable.empty()) try_units(device, control);
    for (Snapshot& twin : snapshots) {
      if (twin.instance.info.model() == device.info.model()) twin.instance.info.adopt_units(device.info);
    }
  }
  return true;
}

}  // namespace

std::vector<DeviceInfo> infos_of(const std::vector<Snapshot>& snapshots) {
  std::vector<DeviceInfo> infos(snapshots.size());
  std::transform(snapshots.begin(), snapshots.end(), infos.begin(), [](const Snapshot& s) { return s.instance.info; });
  return infos;
}

HostSurvey survey_host(const Database& database, const Control& control, Seconds deadline) {
  HostSurvey survey = remote::survey_devices(deadline, control);
  if (survey.devices.empty()) {
    std::string idle;
    for (const IdlePlatform& platform : survey.idle_platforms)
      idle += (idle.empty() ? " on " : " or ") + platform.title();
    fail(Status::no_device, "No OpenCL device was found{}; install your GPU's driver, or pocl-opencl-icd for the CPU.",
         idle);
  }
  for (Snapshot& now : survey.devices) {
    for (const DeviceInfo& known : database.devices(now.instance.info.model())) now.instance.info.adopt_units(known);
  }
  for (const Snapshot& old : database.probe(os::host_name())) {
    for (Snapshot& now : survey.devices) {
      if (now.instance.id() != old.instance.id() || now.instance.info.driver != old.instance.info.driver) continue;
      now.kernels = old.kernels;
      now.memory_flags = old.memory_flags;
      if (now.instance.info.warp > 0) continue;
      now.instance.info.warp = old.instance.info.warp;
      now.instance.info.warp_source = old.instance.info.warp_source;
    }
  }
  return survey;
}

bool try_to_store_probe(const Workspace& workspace, const std::vector<Snapshot>& snapshots) {
  try {
    workspace.write_db().save_probe(os::host_name(), snapshots);
    return true;
  } catch (const Error& error) {
    workspace.control.warn(fmt::format("The probe was not stored. {}", error.what()));
    return false;
  }
}

std::vector<Snapshot> find_devices(const Database& database, const Control& control) {
  std::vector<Snapshot> snapshots = survey_host(database, control).devices;
  database.save_probe(os::host_name(), snapshots);
  return snapshots;
}

std::vector<size_t> pick_devices(const std::vector<DeviceInfo>& devices, const std::string& wanted) {
  const auto index = parse_number<size_t>(wanted);
  const auto select = [&](const auto& test) {
    std::vector<size_t> picked;
    for (size_t i = 0; i < devices.size(); ++i) {
      if (test(i)) picked.push_back(i);
    }
    return picked;
  };
  const std::string lowered = lower(wanted);
  if (lowered == "all") return select([](size_t) { return true; });
  if (index && *index < devices.size()) return {*index};
  // A number of three digits or more may be a piece of a name, such as 3090.
  const bool is_name = !wanted.empty() && (!index || wanted.size() >= 3) && wanted[0] != '-';
  auto picked = select([&](size_t i) { return lower(devices[i].title()) == lowered; });
  if (picked.empty()) picked = select([&](size_t i) { return is_name && has_piece(devices[i], wanted); });
  if (picked.empty())
    picked = select([&](size_t i) { return is_name && lower(devices[i].platform).find(lowered) != std::string::npos; });
  if (picked.empty())
    fail(Status::no_device, "There is no device {}; 'hnstune probe' lists this host's by index and name.",
         excerpt(wanted));
  for (const size_t other : picked) {
    const DeviceInfo& first = devices[picked[0]];
    if (devices[other].model() == first.model()) continue;
    refuse("{} fits both {} ({}) and {} ({}); give an index, more of the name, or the id in brackets.", excerpt(wanted),
           first.title(), first.model(), devices[other].title(), devices[other].model());
  }
  return {picked[0]};
}

std::vector<Instance> usable_devices(const std::vector<Snapshot>& snapshots, const std::string& wanted,
                                     const Control& control) {
  std::vector<Instance> usable;
  const std::vector<size_t> picked = pick_devices(infos_of(snapshots), wanted);
  for (const size_t i : picked) {
    const Instance& device = snapshots[i].instance;
    if (device.unusable.empty()) {
      usable.push_back(device);
    } else if (usable.empty()) {  // Usable devices come first.
      fail(Status::no_device, "Device {}, {} on {}, is unusable: {}.", i, device.info.title(), device.info.platform,
           device.unusable);
    } else {
      control.warn(fmt::format("Device {}, {} on {}, is left out: {}.", i, device.info.title(), device.info.platform,
                               device.unusable));
    }
  }
  return usable;
}

std::vector<Instance> open_devices(const Workspace& workspace, const std::string& wanted, const Workloads& workloads) {
  std::vector<Snapshot> snapshots = survey_host(workspace.read_db(), workspace.control).devices;
  learn_units(snapshots, wanted, workloads, workspace.control);
  try_to_store_probe(workspace, snapshots);
  return usable_devices(snapshots, wanted, workspace.control);
}

void try_new_units(const Database& database, std::vector<Snapshot>& snapshots, const std::string& wanted,
                   const Workloads& workloads, const Control& control) {
  if (learn_units(snapshots, wanted, workloads, control)) database.save_probe(os::host_name(), snapshots);
}

std::vector<DeviceInfo> stored_devices(const Database& database, const std::string& wanted, const Control& control) {
  std::vector<DeviceInfo> devices = infos_of(database.probe(os::host_name()));
  const bool by_index = wanted.size() < 3 && parse_number<size_t>(wanted);
  if (devices.empty() && by_index) devices = infos_of(remote::survey_devices(survey_deadline, control).devices);
  const bool is_here =
      std::any_of(devices.begin(), devices.end(), [&](const DeviceInfo& d) { return has_piece(d, wanted); });
  if (devices.empty() || lower(wanted) == "all" || (!by_index && !is_here)) {
    for (const DeviceInfo& device : database.devices(by_index || lower(wanted) == "all" ? "" : wanted))
      devices.push_back(device);
  }
  if (devices.empty() && database.devices().empty())
    fail(Status::no_result, "Nothing is stored yet; run 'hnstune tune'.");
  std::vector<DeviceInfo> picked;
  std::set<std::string> models;
  for (const size_t i : pick_devices(devices, wanted)) {
    if (models.insert(devices[i].model()).second) picked.push_back(devices[i]);
  }
  return picked;
}

os::HostLock take_turn(const Instance& device, const Control& control) {
  os::HostLock lock(device.id());
  if (lock.try_lock()) return lock;
  control.inform(fmt::format("Waiting for another hnstune to finish with {}.", device.info.title()));
  while (!lock.try_lock()) {
    control.throw_if_stopped();
    std::this_thread::sleep_for(Seconds(0.02));
  }
  return lock;
}

}  // namespace hnstune
