#include "probe/devices.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "probe/queries.hpp"

namespace hnstune {
namespace {

template <class T>
T property(const Properties& properties, const std::string& name, const T& otherwise = {}) {
  const auto found = properties.find(name);
  return found == properties.end() ? otherwise : std::get<T>(found->second);
}

std::vector<int64_t> integer_list(const Properties& properties, const std::string& name) {
  std::vector<int64_t> integers;
  if (const List list = property<List>(properties, name)) {
    for (const Value& item : *list) integers.push_back(std::get<int64_t>(item));
  }
  return integers;
}

/// A name without a model number whose version string repeats one of its words has the model there.
std::string model_in_version(const std::string& name, const std::string& version) {
  const auto words = split(version);
  const auto name_words = split(name);
  if (name.find_first_of("0123456789") != std::string::npos || words.size() < 3) return {};
  const auto repeated = std::find_first_of(words.begin() + 2, words.end(), name_words.begin(), name_words.end());
  return repeated == words.end() ? "" : repeated->data();
}

void find_warp(const Properties& properties, DeviceInfo& info) {
  const auto take = [&](int64_t width, const std::string& source) {
    if (info.warp > 0 || width <= 0) return;
    info.warp = width;
    info.warp_source = source;
  };
  for (const std::string name : {"CL_DEVICE_WARP_SIZE_NV", "CL_DEVICE_WAVEFRONT_WIDTH_AMD"}) {
    take(property<int64_t>(properties, name), "vendor query " + name);
  }
  const auto sub_groups = integer_list(properties, "CL_DEVICE_SUB_GROUP_SIZES_INTEL");
  if (!sub_groups.empty()) take(sub_groups.back(), "vendor query CL_DEVICE_SUB_GROUP_SIZES_INTEL");
  take(property<int64_t>(properties, "CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"), preferred_multiple_hint);
  info.group_multiple = info.warp;
  // A CPU's runtime makes sub-groups of any size out of loops.
  if (const auto lanes = property<int64_t>(properties, "CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT");
      info.is_cpu() && lanes > 1)
    std::tie(info.warp, info.warp_source) = std::pair(lanes, "the native width of float vectors");
}

DeviceInfo summarize(const Properties& properties) {
  const auto words = [&](const std::string& name) { return property<std::string>(properties, name); };
  const auto amount = [&](const std::string& name) { return property<int64_t>(properties, "CL_DEVICE_" + name); };
  DeviceInfo info{words("CL_DEVICE_NAME"), words("CL_PLATFORM_NAME"), words("CL_DEVICE_VENDOR"),
                  words("CL_DRIVER_VERSION"), words("CL_DEVICE_BOARD_NAME_AMD")};
  if (info.board.empty()) info.board = model_in_version(info.name, words("CL_DEVICE_VERSION"));
  // Simulators claim every type at once.
  const auto type = static_cast<cl_device_type>(amount("TYPE")) & ~cl_device_type{CL_DEVICE_TYPE_DEFAULT};
  info.type = type == CL_DEVICE_TYPE_GPU           ? "gpu"
              : type == CL_DEVICE_TYPE_CPU         ? "cpu"
              : type == CL_DEVICE_TYPE_ACCELERATOR ? "accelerator"
                                                   : "other";
  info.compute_units = std::max<int64_t>(amount("MAX_COMPUTE_UNITS"), 1);
  info.max_work_group = std::max<int64_t>(amount("MAX_WORK_GROUP_SIZE"), 1);
  info.max_work_items = integer_list(properties, "CL_DEVICE_MAX_WORK_ITEM_SIZES");
  info.max_work_items.resize(3, 1);
  info.local_bytes = amount("LOCAL_MEM_SIZE");
  info.constant_bytes = amount("MAX_CONSTANT_BUFFER_SIZE");
  info.global_bytes = amount("GLOBAL_MEM_SIZE");
  info.max_allocation = amount("MAX_MEM_ALLOC_SIZE");
  info.cache_bytes = amount("GLOBAL_MEM_CACHE_SIZE");
  info.preferred_long_width = amount("PREFERRED_VECTOR_WIDTH_LONG");
  info.unified_memory = property<bool>(properties, "CL_DEVICE_HOST_UNIFIED_MEMORY");
  const std::string extensions = words("CL_DEVICE_EXTENSIONS");
  for (const std::string_view extension : split(extensions)) info.extensions.emplace_back(extension);
  info.int64 = words("CL_DEVICE_PROFILE") != "EMBEDDED_PROFILE" || info.has("cles_khr_int64");
  find_warp(properties, info);
  info.properties = std::make_shared<const Properties>(properties);
  return info;
}

std::string why_unusable(const Properties& properties, const DeviceInfo& info) {
  if (!property(properties, "CL_DEVICE_AVAILABLE", true)) return "the driver says that it is not available";
  if (!property(properties, "CL_DEVICE_COMPILER_AVAILABLE", true)) return "it has no compiler";
  if (!property(properties, "CL_DEVICE_ENDIAN_LITTLE", true)) return "it is big-endian";
  const auto language = property<std::string>(properties, "CL_DEVICE_OPENCL_C_VERSION", "OpenCL C 1.0");
  if (version_in(language) < 120) return "it compiles only " + language + ", which has no popcount; 1.2 is needed";
  if (info.global_bytes <= 0 || info.max_allocation <= 0) return "it reports no memory";
  return {};
}

std::vector<cl::Platform> loaded_platforms() {
  cl_uint count = 0;
  std::vector<cl::Platform> platforms;
  if (clGetPlatformIDs(0, nullptr, &count) == CL_SUCCESS && count > 0) cl::Platform::get(&platforms);
  return platforms;
}

std::vector<cl::Device> devices_of(const cl::Platform& platform) {
  cl_uint count = 0;
  std::vector<cl::Device> devices;
  if (clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &count) == CL_SUCCESS && count > 0)
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
  return devices;
}

}  // namespace

std::vector<cl::Device> loaded_devices() {
  std::vector<cl::Device> all;
  for (const cl::Platform& platform : loaded_platforms())
    std::ranges::copy(devices_of(platform), std::back_inserter(all));
  return all;
}

HostSurvey survey_loaded() {
  HostSurvey survey;
  for (const cl::Platform& platform : loaded_platforms()) {
    const std::vector<cl::Device> devices = devices_of(platform);
    if (devices.empty()) {
      survey.idle_platforms.push_back({std::string(trim(platform.getInfo<CL_PLATFORM_NAME>())),
                                       std::string(trim(platform.getInfo<CL_PLATFORM_VERSION>()))});
    }
    for (const cl::Device& device : devices) {
      survey.devices.push_back(describe_device(device()));
      survey.devices.back().instance.ordinal = static_cast<int>(survey.devices.size() - 1);
    }
  }
  return survey;
}

Snapshot describe_device(cl_device_id device) {
  cl_platform_id platform = nullptr;
  const cl_int status = clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, nullptr);
  if (status != CL_SUCCESS) throw cl::Error(status, "clGetDeviceInfo");
  Snapshot snapshot;
  query_properties(platform, device, snapshot);
  snapshot.instance.info = summarize(snapshot.properties);
  snapshot.instance.uuid = property<std::string>(snapshot.properties, "CL_DEVICE_UUID_KHR");
  snapshot.instance.unusable = why_unusable(snapshot.properties, snapshot.instance.info);
  return snapshot;
}

}  // namespace hnstune
