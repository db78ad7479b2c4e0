#include "tuner/runtimes.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <list>
#include <set>

#include "core/text.hpp"
#include "tuner/supervisor.hpp"

namespace hnstune {
namespace {

std::string variable(const char* name, const std::string& otherwise = "") {
  const char* value = std::getenv(name);
  return value == nullptr || *value == 0 ? otherwise : value;
}

/// What the loader would load. Where that cannot be told, one nameless runtime leaves it to the loader.
std::vector<Runtime> installed_runtimes() {
  namespace fs = std::filesystem;
  const fs::path vendors = variable("OCL_ICD_VENDORS", variable("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors"));
  std::set<fs::path> files;
  std::error_code no_folder;
  for (const auto& file : fs::directory_iterator(vendors, no_folder)) {
    if (file.path().extension() == ".icd") files.insert(file);
  }
  std::vector<Runtime> runtimes;
  for (const fs::path& file : files) {
    std::string library;
    std::getline(std::ifstream(file), library);
    if (!trim(library).empty()) runtimes.push_back({fs::absolute(file), std::string(trim(library))});
  }
  if (runtimes.empty()) return {Runtime{}};
  const std::string libraries = variable("OCL_ICD_FILENAMES");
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

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

Survey survey_devices(Seconds deadline) {
  std::list<std::pair<Runtime, Supervisor>> workers;
  for (const Runtime& runtime : installed_runtimes()) {
    workers.emplace_back(std::piecewise_construct, std::tuple(runtime), std::tuple(runtime))
        .second.send({{"do", "enumerate"}});
  }
  Survey survey;
  const Stopwatch watch;
  for (auto& [runtime, worker] : workers) {
    try {
      for (Snapshot& found :
           worker.await({deadline - Seconds(std::floor(watch.seconds()))}).get<std::vector<Snapshot>>()) {
        found.instance.host = host_name();
        found.instance.runtime = runtime;
        survey.devices.push_back(std::move(found));
      }
    } catch (const Error& error) {
      survey.problems.push_back(fmt::format("The runtime {} is left out, because {}.", runtime.library, error.what()));
    }
  }
  auto& devices = survey.devices;
  std::stable_sort(devices.begin(), devices.end(),
                   [](const auto& a, const auto& b) { return order_key(a) < order_key(b); });
  // Two vendor files may name one library.
  devices.erase(std::unique(devices.begin(), devices.end(),
                            [](const auto& a, const auto& b) { return order_key(a) == order_key(b); }),
                devices.end());
  for (size_t i = 0; i < devices.size(); ++i) devices[i].instance.index = static_cast<int>(i);
  return survey;
}

Descriptor lock_device(const Instance& device, const std::function<void()>& waiting) {
  // Not under TMPDIR, which schedulers set for each job.
  const std::string path = fmt::format("{}/hnstune-{}.lock", variable("HNSTUNE_LOCK_DIR", "/tmp"), device.id());
  if (const Descriptor made(open(path.c_str(), O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444)); made.get() >= 0)
    fchmod(made.get(), 0444);
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW));
  if (file.get() < 0)
    fail(Status::failed, "Cannot open the lock {}: {}; set HNSTUNE_LOCK_DIR.", path, std::strerror(errno));
  if (flock(file.get(), LOCK_EX | LOCK_NB) != 0) {
    waiting();
    flock(file.get(), LOCK_EX);
  }
  return file;
}

}  // namespace hnstune
