#include "tuner/remote/runtimes.hpp"

#include <cmath>
#include <list>
#include <set>

#include "core/os/host.hpp"
#include "core/text.hpp"
#include "tuner/remote/supervisor.hpp"

namespace hnstune::remote {
namespace {

/// What the loader would load. Where that cannot be told, one nameless runtime leaves it to the loader. Not every
/// loader reads OCL_ICD_FILENAMES, but each of its libraries gets a worker whose loader is pointed at it.
std::vector<Runtime> installed_runtimes() {
  namespace fs = std::filesystem;
  std::set<fs::path> files;
  std::error_code no_folder;
  for (const auto& file : fs::directory_iterator(os::vendors_folder(), no_folder)) {
    if (file.path().extension() == ".icd") files.insert(file);
  }
  std::vector<Runtime> runtimes;
  for (const fs::path& file : files) {
    std::string library;
    std::getline(std::ifstream(file), library);
    if (!trim(library).empty()) runtimes.push_back({fs::absolute(file), std::string(trim(library))});
  }
  if (runtimes.empty()) runtimes.emplace_back();
  const std::string libraries = os::variable("OCL_ICD_FILENAMES");
  for (const std::string_view library : split(libraries, ":")) runtimes.push_back({"", std::string(library)});
  return runtimes;
}

auto order_key(const Snapshot& snapshot) {
  const Instance& device = snapshot.instance;
  const std::string& type = device.info.type;
  return std::tuple(!device.unusable.empty(),
                    type == "gpu"           ? 0
                    : type == "accelerator" ? 1
                    : type == "cpu"         ? 2
                                            : 3,
                    device.info.platform, device.info.name, device.info.driver, device.ordinal);
}

}  // namespace

HostSurvey survey_devices(Seconds deadline, const Control& control) {
  const std::vector<Runtime> runtimes = installed_runtimes();
  std::list<Supervisor> workers;
  for (const Runtime& runtime : runtimes) workers.emplace_back(runtime, control).send({}, Enumerate{});
  HostSurvey survey;
  std::vector<Snapshot>& devices = survey.devices;
  const Stopwatch watch;
  for (const Runtime& runtime : runtimes) {
    try {
      HostSurvey own = workers.front().await<Enumerate>({deadline - Seconds(std::floor(watch.seconds()))});
      if (own.devices.empty() && own.idle_platforms.empty() && !runtime.library.empty())
        own.idle_platforms.emplace_back();
      for (IdlePlatform& idle : own.idle_platforms) {
        idle.library = runtime.library;
        if (std::ranges::count(survey.idle_platforms, idle) == 0) survey.idle_platforms.push_back(std::move(idle));
      }
      for (Snapshot& found : own.devices) {
        found.instance.host = os::host_name();
        found.instance.runtime = runtime;
        devices.push_back(std::move(found));
      }
    } catch (const Error& error) {
      control.warn(fmt::format("The runtime {} is left out, because {}.", runtime.library, error.what()));
    }
    workers.pop_front();
  }
  std::stable_sort(devices.begin(), devices.end(),
                   [](const auto& a, const auto& b) { return order_key(a) < order_key(b); });
  // Two vendor files may name one library.
  devices.erase(std::unique(devices.begin(), devices.end(),
                            [](const auto& a, const auto& b) { return order_key(a) == order_key(b); }),
                devices.end());
  for (size_t i = 0; i < devices.size(); ++i) devices[i].instance.index = static_cast<int>(i);
  return survey;
}

}  // namespace hnstune::remote
