// The devices that the fake driver imitates, as answers to queries. Figures are from public clinfo output.
#pragma once

#include <CL/cl_ext.h>

#include <array>
#include <map>
#include <string>

namespace fake {

/// Raw bytes by query; empty bytes make the query fail.
using Answers = std::map<cl_uint, std::string>;

template <class T>
std::string bytes(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

inline std::string text(const std::string& value) { return value + '\0'; }

inline Answers gpu(const std::string& name, const std::string& vendor, const std::string& language, size_t group,
                   size_t multiple, const std::string& extensions) {
  return {{CL_PLATFORM_NAME, text("Fake " + vendor)},
          {CL_DEVICE_NAME, text(name + "  ")},
          {CL_DEVICE_VENDOR, text(vendor)},
          {CL_DEVICE_TYPE, bytes<cl_device_type>(CL_DEVICE_TYPE_GPU)},
          {CL_DEVICE_VERSION, text("OpenCL " + language + " fake")},
          {CL_DEVICE_OPENCL_C_VERSION, text("OpenCL C " + language + " ")},
          {CL_DEVICE_EXTENSIONS, text(extensions)},
          {CL_DEVICE_MAX_COMPUTE_UNITS, bytes<cl_uint>(2)},
          {CL_DEVICE_MAX_WORK_GROUP_SIZE, bytes(group)},
          {CL_DEVICE_MAX_WORK_ITEM_SIZES, bytes(std::array{group, group, group})},
          {CL_DEVICE_LOCAL_MEM_SIZE, bytes<cl_ulong>(32 << 10)},
          {CL_DEVICE_GLOBAL_MEM_SIZE, bytes<cl_ulong>(96 << 20)},
          {CL_KERNEL_WORK_GROUP_SIZE, bytes(group)},
          {CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, bytes(multiple)}};
}

inline Answers changed(Answers changes, const Answers& base) {
  changes.insert(base.begin(), base.end());
  return changes;
}

inline Answers device_named(const std::string& key) {
  const std::string atomics = "cl_khr_int64_base_atomics ";
  const std::map<std::string, Answers> all{
      {"radeon", changed({{CL_DEVICE_BOARD_NAME_AMD, text("AMD Radeon RX 6800 XT")},
                          {CL_DEVICE_HOST_UNIFIED_MEMORY, bytes<cl_bool>(CL_FALSE)},
                          {CL_DEVICE_WAVEFRONT_WIDTH_AMD, bytes<cl_uint>(32)},
                          {CL_DEVICE_PCIE_ID_AMD, ""}},
                         gpu("gfx1030", "AMD", "2.0", 256, 32, atomics + "cl_khr_fp64 cl_amd_device_attribute_query"))},
      {"intel",
       changed({{CL_DEVICE_SUB_GROUP_SIZES_INTEL, bytes(std::array<size_t, 3>{8, 16, 32})}},
               gpu("Intel(R) Graphics", "Intel", "1.2", 512, 64, atomics + "cl_intel_required_subgroup_size"))},
      {"mali", changed({{CL_DEVICE_MAX_WORK_ITEM_SIZES, bytes(std::array<size_t, 3>{256, 256, 256})},
                        {CL_DEVICE_MAX_CLOCK_FREQUENCY, bytes<cl_uint>(5)}},
                       gpu("Mali-G71", "ARM", "2.0", 384, 4, "cl_arm_core_id"))},
      {"adreno", changed({{CL_DEVICE_VERSION, text("OpenCL 2.0 Adreno(TM) 650")},
                          {CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, bytes<cl_uint>(0)}},
                         gpu("QUALCOMM Adreno(TM)", "QUALCOMM", "2.0", 1024, 128, ""))},
      // The profiling query holds the factor by which event times are too short.
      {"apple", changed({{CL_PROFILING_COMMAND_END, "42"}}, gpu("Apple M4 Pro", "Apple", "1.2", 256, 32, ""))},
      {"videocore", changed({{CL_DEVICE_PROFILE, text("EMBEDDED_PROFILE")},
                             {CL_DEVICE_ADDRESS_BITS, bytes<cl_uint>(32)},
                             {CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, bytes<cl_uint>(0)}},
                            gpu("VideoCore IV GPU", "Broadcom", "1.2", 12, 1, ""))}};
  return all.at(key);
}

}  // namespace fake
