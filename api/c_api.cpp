#include <hnstune/hnstune.h>

#include <mutex>

#include "api/lookup.hpp"
#include "core/error.hpp"
#include "opencl/pipeline.hpp"
#include "probe/devices.hpp"

struct hnstune_store {  // NOLINT(readability-identifier-naming): a name of the C API
  hnstune::Catalog catalog;
  mutable std::mutex describing;
  /// Each is retained, so that its handle cannot come to mean another device.
  mutable std::map<cl_device_id, std::pair<cl::Device, hnstune::DeviceInfo>> devices;
};

namespace {

using namespace hnstune;

thread_local std::string last_error;

/// The public struct, with the memory that its pointers lead to.
struct OwnedSettings : hnstune_settings {
  std::string match_text;
  Plan plan;
  Launch launch;
  std::vector<size_t> global_sizes, local_sizes;
  std::map<std::string, std::string> parameters;
};

template <class Body>
hnstune_status guarded(const Body& body) noexcept {
  try {
    body();
    return HNSTUNE_OK;
  } catch (const Error& error) {
    last_error = error.what();
    return static_cast<hnstune_status>(error.status());
  } catch (const cl::Error& error) {
    last_error = describe(error);
    return HNSTUNE_NO_DEVICE;
  } catch (const std::exception& error) {
    last_error = error.what();
    return HNSTUNE_FAILED;
  }
}

const DeviceInfo& info_of(const hnstune_store& store, cl_device_id device) {
  const std::lock_guard lock(store.describing);
  if (!store.devices.contains(device)) {
    const Instance instance = describe_device(device).instance;
    if (!instance.unusable.empty())
      fail(Status::no_device, "{} is unusable: {}.", instance.info.name, instance.unusable);
    store.devices[device] = {cl::Device(device, true), instance.info};
  }
  return store.devices[device].second;
}

std::unique_ptr<OwnedSettings> settings_of(const Answer& answer, const KernelRef& kernel) {
  auto s = std::make_unique<OwnedSettings>();
  s->match_text = to_string(answer.match);
  s->plan = answer.result.plan;
  s->launch = resolve(s->plan, answer.shape);
  s->global_sizes.assign(s->launch.global.begin(), s->launch.global.end());
  s->local_sizes.assign(s->launch.local.begin(), s->launch.local.end());
  for (const auto& [name, value] : s->plan.config) s->parameters[name] = to_string(value);
  constexpr std::array<cl_mem_flags, transfer_names.size()> flags{
      0, CL_MEM_COPY_HOST_PTR, CL_MEM_ALLOC_HOST_PTR, CL_MEM_USE_HOST_PTR, CL_MEM_ALLOC_HOST_PTR, CL_MEM_USE_HOST_PTR};
  static_cast<hnstune_settings&>(*s) = {static_cast<hnstune_match>(answer.match),
                                        s->match_text.c_str(),
                                        kernel.workload ? kernel.workload->traits().source.c_str() : nullptr,
                                        s->plan.entry.c_str(),
                                        s->launch.options.c_str(),
                                        static_cast<cl_uint>(s->global_sizes.size()),
                                        s->global_sizes.data(),
                                        s->local_sizes.empty() ? nullptr : s->local_sizes.data(),
                                        static_cast<size_t>(s->launch.local_bytes),
                                        s->plan.buffers.c_str(),
                                        flags.at(static_cast<size_t>(parse_transfer(s->plan.buffers))),
                                        s->plan.in_place ? 1 : 0,
                                        answer.result.weak_check ? 1 : 0};
  return s;
}

}  // namespace

hnstune_status hnstune_open(const char* path, hnstune_store** store) {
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
  return guarded([&] {
    if (settings != nullptr) *settings = nullptr;
    if (store == nullptr || device == nullptr || kernel == nullptr || settings == nullptr)
      refuse("hnstune_lookup was given a null pointer.");
    const KernelRef wanted{std::string(kernel)};
    const auto answer =
        look_up(store->catalog, info_of(*store, device), wanted, parse_shape(size == nullptr ? "" : size),
                scenario == HNSTUNE_ROUNDTRIP ? Scenario::roundtrip : Scenario::resident);
    if (!answer)
      fail(Status::no_result, "Nothing stored for the kernel {} fits this device, size and scenario; tune it first.",
           kernel);
    *settings = settings_of(*answer, wanted).release();
  });
}

const char* hnstune_parameter(const hnstune_settings* settings, const char* name) {
  if (settings == nullptr || name == nullptr) return nullptr;
  for (const auto& [parameter, value] : static_cast<const OwnedSettings*>(settings)->parameters) {
    if (parameter == name) return value.c_str();
  }
  return nullptr;
}

void hnstune_free(const hnstune_settings* settings) { delete static_cast<const OwnedSettings*>(settings); }

const char* hnstune_error() { return last_error.c_str(); }
