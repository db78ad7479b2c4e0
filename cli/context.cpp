#include "cli/context.hpp"

#include <unistd.h>

#include <set>

#include "cli/progress.hpp"
#include "core/text.hpp"
#include "kernels/table.hpp"
#include "spec/workload.hpp"
#include "tuner/runtimes.hpp"

namespace hnstune::cli {
namespace {

bool has_piece(const DeviceInfo& device, const std::string& piece) {
  return lower(device.title()).find(lower(piece)) != std::string::npos ||
         (piece.size() == 16 && device.model() == piece);
}

}  // namespace

std::filesystem::path Context::db_path() const {
  if (!db.empty()) return db;
  for (const auto& [variable, rest] : {std::pair{"HNSTUNE_DB", ""},
                                       {"XDG_DATA_HOME", "/hnstune/hnstune.db"},
                                       {"HOME", "/.local/share/hnstune/hnstune.db"}}) {
    if (const char* value = std::getenv(variable); value != nullptr && *value != 0) return std::string(value) + rest;
  }
  refuse("There is no home folder to keep the database in; name a file with --db.");
}

std::optional<Scenario> Selection::chosen_scenario() const {
  return scenario.empty() ? std::nullopt : std::optional(parse_scenario(scenario));
}

std::vector<std::shared_ptr<const Workload>> Selection::workloads() const {
  std::vector<std::shared_ptr<const Workload>> found;
  const auto own = spec.empty() ? nullptr : load_spec(spec, true);
  for (const std::string& name : kernels) {
    if (own && own->traits().name == name) continue;
    const auto workload = find_builtin(lower(name));
    if (!workload) {
      std::vector<std::string> known;
      for (const auto& builtin : builtin_workloads()) known.push_back(builtin->traits().name);
      refuse("There is no built-in kernel {}; choose from {}, or give --spec.", excerpt(name), fmt::join(known, ", "));
    }
    if (std::find(found.begin(), found.end(), workload) == found.end()) found.push_back(workload);
  }
  if (own) found.push_back(own);
  return found;
}

std::vector<std::string> Selection::names() const {
  std::vector<std::string> all = kernels;
  if (!spec.empty()) all.push_back(load_spec(spec, false)->traits().name);
  return all;
}

bool Selection::matches(const Question& question, const std::vector<std::string>& names) const {
  return (names.empty() || std::find(names.begin(), names.end(), question.kernel) != names.end()) &&
         chosen_scenario().value_or(question.scenario) == question.scenario &&
         overlay(question.shape, parse_shape(size)) == question.shape;
}

void print(const std::string& text) {
  ProgressBar::erase();
  write_all(STDOUT_FILENO, text);
}

void print_json(const Json& json) { print(dump(json, 2) + '\n'); }

void warn(const std::string& sentence) {
  ProgressBar::erase();
  spdlog::warn("warning: {}", sentence);
}

std::vector<DeviceInfo> infos_of(const std::vector<Snapshot>& snapshots) {
  std::vector<DeviceInfo> infos(snapshots.size());
  std::transform(snapshots.begin(), snapshots.end(), infos.begin(), [](const Snapshot& s) { return s.instance.info; });
  return infos;
}

std::vector<Snapshot> find_devices(const Database& database, Seconds deadline) {
  Survey survey = survey_devices(deadline);
  for (const std::string& problem : survey.problems) warn(problem);
  if (survey.devices.empty())
    fail(Status::no_device, "No OpenCL device was found; install your GPU's driver, or pocl-opencl-icd for the CPU.");
  for (const Snapshot& old : database.probe(host_name())) {
    for (Snapshot& now : survey.devices) {
      if (now.instance.id() != old.instance.id() || now.instance.info.driver != old.instance.info.driver) continue;
      now.kernels = old.kernels;
      now.memory_flags = old.memory_flags;
      if (now.instance.info.warp > 0) continue;
      now.instance.info.warp = old.instance.info.warp;
      now.instance.info.warp_source = old.instance.info.warp_source;
    }
  }
  return survey.devices;
}

void refresh_probe(const Context& context, const std::vector<Snapshot>& snapshots) {
  try {
    context.write_db().save_probe(host_name(), snapshots);
  } catch (const Error& error) {
    warn(fmt::format("The probe was not stored. {}", error.what()));
  }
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
  if (lower(wanted) == "all") return select([](size_t) { return true; });
  if (index && *index < devices.size()) return {*index};
  // A number of three digits or more may be a piece of a name, such as 3090.
  const bool is_name = !wanted.empty() && (!index || wanted.size() >= 3) && wanted[0] != '-';
  auto picked = select([&](size_t i) { return lower(devices[i].title()) == lower(wanted); });
  if (picked.empty()) picked = select([&](size_t i) { return is_name && has_piece(devices[i], wanted); });
  if (picked.empty())
    picked = select(
        [&](size_t i) { return is_name && lower(devices[i].platform).find(lower(wanted)) != std::string::npos; });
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

std::vector<Instance> usable_devices(const std::vector<Snapshot>& snapshots, const std::string& wanted) {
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
      warn(fmt::format("Device {}, {} on {}, is left out: {}.", i, device.info.title(), device.info.platform,
                       device.unusable));
    }
  }
  return usable;
}

std::vector<Instance> open_devices(const Context& context, const std::string& wanted) {
  const std::vector<Snapshot> snapshots = find_devices(context.read_db());
  refresh_probe(context, snapshots);
  return usable_devices(snapshots, wanted);
}

std::vector<DeviceInfo> stored_devices(const Database& database, const std::string& wanted) {
  std::vector<DeviceInfo> devices = infos_of(database.probe(host_name()));
  const bool by_index = wanted.size() < 3 && parse_number<size_t>(wanted);
  if (devices.empty() && by_index) devices = infos_of(survey_devices(Seconds(20)).devices);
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

Descriptor take_turn(const Instance& device) {
  return lock_device(device,
                     [&] { spdlog::info("Waiting for another hnstune to finish with {}.", device.info.title()); });
}

std::shared_ptr<const Workload> load_spec(const std::string& path, bool show_warnings) {
  auto workload = std::make_shared<spec::SpecWorkload>(spec::read_spec(path));
  if (show_warnings)
    std::for_each(workload->spec().document.warnings.begin(), workload->spec().document.warnings.end(), warn);
  return workload;
}

KernelRef current_kernel(const Result& result) {
  KernelRef by_name(result.question.kernel);
  std::error_code unreachable;
  if (result.spec.empty() || !std::filesystem::exists(result.spec, unreachable)) return by_name;
  try {
    const auto workload = load_spec(result.spec, false);
    if (workload->traits().name == by_name.name) return KernelRef(workload);
  } catch (const Error& error) {
    warn(fmt::format("The results of {} count as stale. {}", by_name.name, error.what()));
    by_name.broken = true;
  }
  return by_name;
}

}  // namespace hnstune::cli
