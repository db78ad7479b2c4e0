// The C API's stores and lookups.
#include <mutex>

#include "api/c_errors.hpp"
#include "api/c_settings.hpp"
#include "api/lookup.hpp"
#include "core/error.hpp"
#include "opencl/errors.hpp"

struct hnstune_store {  // NOLINT(readability-identifier-naming): a name of the C API
  hnstune::Catalog catalog;
  mutable std::mutex describing;
  /// Each is retained, so that its handle cannot come to mean another device.
  mutable std::map<cl_device_id, std::pair<cl::Device, hnstune::DeviceInfo>> devices;
};

namespace hnstune {
namespace {

const DeviceInfo& info_of(const hnstune_store& store, cl_device_id device) {
  const std::lock_guard lock(store.describing);
  if (!store.devices.contains(device)) {
    const DeviceInfo info = describe_usable(device).info;
    store.devices[device] = {cl::Device(device, true), info};
  }
  return store.devices[device].second;
}

}  // namespace
}  // namespace hnstune

hnstune_status hnstune_open(const char* path, hnstune_store** store) {
  using namespace hnstune;
  return guarded([&] {
    if (path == nullptr || store == nullptr) refuse("hnstune_open needs a path and a place for the store.");
    *store = nullptr;
    const std::filesystem::path file = path;
    if (!std::filesystem::exists(file))
      fail(Status::no_result, "There is no {}; name a database or a folder of exported files.", path);
    auto opened = std::make_unique<hnstune_store>();
    opened->catalog = read_store(file);
    *store = opened.release();
  });
}

void hnstune_close(hnstune_store* store) { delete store; }

hnstune_status hnstune_lookup(const hnstune_store* store, cl_device_id device, const char* kernel, const char* size,
                              hnstune_scenario scenario, const hnstune_settings** settings) {
  using namespace hnstune;
  return guarded([&] {
    if (settings != nullptr) *settings = nullptr;
    if (store == nullptr || device == nullptr || kernel == nullptr || settings == nullptr)
      refuse("hnstune_lookup was given a null pointer.");
    const KernelRef wanted{std::string(kernel)};
    const auto answer =
        look_up(store->catalog, info_of(*store, device), wanted, parse_shape(size == nullptr ? "" : size),
                scenario == HNSTUNE_ROUNDTRIP ? Scenario::roundtrip : Scenario::resident);
    if (!answer)
      fail(Status::no_result,
           "Nothing stored for the kernel {} is known to be safe for this device, size and scenario; tune it first, at "
           "this size.",
           kernel);
    *settings = new OwnedSettings(*answer, wanted.workload.get());
  });
}
