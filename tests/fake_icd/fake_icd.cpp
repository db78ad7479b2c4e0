// An OpenCL driver that imitates other devices and injects faults. It loads a real driver to run the kernels, and
// replaces entries of that driver's dispatch table.
//
// FAKE_BACKEND       the real driver's library
// FAKE_DEVICE        a key of devices.hpp
// FAKE_NAME          another device name
// FAKE_DRIVER        another driver version
// FAKE_KERNEL_LIMIT  the CL_KERNEL_WORK_GROUP_SIZE of every kernel; a larger work-group aborts
// FAKE_FAULT         on enumeration: crash, hang
//                    on building the trial of a special unit: abort_on_units, kill_on_units
//                    on making a buffer: out_of_memory
//                    on a launch: lost, skip (the kernel is not run), understated (the kernel's limit does not bind)
//                    in event times: zero_times, slow
// FAKE_AFTER         the fault waits for so many launches in its process
// FAKE_ONCE_BUILT    the fault waits until its process builds a program with this option
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

#include "devices.hpp"

namespace {

cl_icd_dispatch real;
fake::Answers answers;
long launches = 0;
bool awaits_option = std::getenv("FAKE_ONCE_BUILT") != nullptr;

std::string setting(const char* name, const char* otherwise = "") {
  return std::getenv(name) == nullptr ? otherwise : std::getenv(name);
}
bool fault(const char* name) {
  return setting("FAKE_FAULT") == name && !awaits_option && launches >= std::stol(setting("FAKE_AFTER", "0"));
}

template <auto Entry, class... Objects>
cl_int answer(Objects... objects, cl_uint query, size_t room, void* value, size_t* size) {
  const auto found = answers.find(query);
  if (found == answers.end()) return (real.*Entry)(objects..., query, room, value, size);
  if (found->second.empty() || (value != nullptr && room < found->second.size())) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, found->second.data(), found->second.size());
  if (size != nullptr) *size = found->second.size();
  return CL_SUCCESS;
}

size_t limit(cl_uint query, size_t index = 0) {
  size_t value = 0;
  std::memcpy(&value, &answers[query][index * sizeof value], sizeof value);
  return value;
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t* offset, const size_t* global,
              const size_t* local, cl_uint waits, const cl_event* wait_list, cl_event* event) {
  ++launches;
  if (fault("lost")) return CL_DEVICE_NOT_AVAILABLE;
  if (fault("skip")) return real.clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
  size_t group = 1;
  for (cl_uint axis = 0; local != nullptr && axis < axes; ++axis) {
    group *= local[axis];
    if (local[axis] > limit(CL_DEVICE_MAX_WORK_ITEM_SIZES, axis) || group > limit(CL_DEVICE_MAX_WORK_GROUP_SIZE))
      std::abort();
  }
  if (group > std::stoul(setting("FAKE_KERNEL_LIMIT", "65536")) && !fault("understated")) std::abort();
  return real.clEnqueueNDRangeKernel(queue, kernel, axes, offset, global, local, waits, wait_list, event);
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* status) {
  if (!fault("out_of_memory")) return real.clCreateBuffer(context, flags, size, host, status);
  *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return nullptr;
}

cl_int event_time(cl_event event, cl_profiling_info query, size_t room, void* value, size_t* size) {
  const cl_int status = real.clGetEventProfilingInfo(event, query, room, value, size);
  auto& time = *static_cast<cl_ulong*>(value);
  if (answers.contains(CL_PROFILING_COMMAND_END)) time /= std::stoul(answers[CL_PROFILING_COMMAND_END]);

  if (fault("slow")) time *= 40;  // More than load does to the timing that it is compared with.
  if (fault("zero_times")) time = 0;
  return status;
}

cl_program create_program(cl_context context, cl_uint count, const char** strings, const size_t* lengths,
                          cl_int* status) {
  std::string source;
  for (const std::string width : {"", "2", "3", "4", "8", "16"}) {
    if (answers.contains(CL_DEVICE_PROFILE))
      source.append("#define ulong").append(width).append(" there_is_no_int64\n");
  }
  for (cl_uint i = 0; i < count; ++i)
    source.append(strings[i], lengths == nullptr ? std::strlen(strings[i]) : lengths[i]);
  if (fault("abort_on_units") && source.find("try_unit") != std::string::npos) std::abort();
  if (fault("kill_on_units") && source.find("try_unit") != std::string::npos) std::raise(SIGKILL);
  const char* whole = source.c_str();
  return real.clCreateProgramWithSource(context, 1, &whole, nullptr, status);
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                     void(CL_CALLBACK* notify)(cl_program, void*), void* data) {
  if (options != nullptr && std::strstr(options, setting("FAKE_ONCE_BUILT").c_str()) != nullptr) awaits_option = false;
  return real.clBuildProgram(program, count, devices, options, notify, data);
}

cl_platform_id take_over_backend() {
  if (fault("crash")) std::abort();
  while (fault("hang")) pause();
  answers = fake::device_named(setting("FAKE_DEVICE"));
  if (!setting("FAKE_NAME").empty()) answers[CL_DEVICE_NAME] = fake::text(setting("FAKE_NAME"));
  if (!setting("FAKE_KERNEL_LIMIT").empty()) {
    const size_t largest = std::stoul(setting("FAKE_KERNEL_LIMIT"));
    answers[CL_KERNEL_WORK_GROUP_SIZE].assign(reinterpret_cast<const char*>(&largest), sizeof largest);
  }
  answers[CL_DRIVER_VERSION] = fake::text(setting("FAKE_DRIVER", "1.0"));

  void* backend = dlopen(setting("FAKE_BACKEND").c_str(), RTLD_NOW);
  const auto find = reinterpret_cast<void* (*)(const char*)>(dlsym(backend, "clGetExtensionFunctionAddress"));
  cl_platform_id platform = nullptr;
  reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(find("clIcdGetPlatformIDsKHR"))(1, &platform, nullptr);
  cl_icd_dispatch& table = **reinterpret_cast<cl_icd_dispatch**>(platform);
  real = table;
  const size_t into_page = reinterpret_cast<uintptr_t>(&table) % getpagesize();
  mprotect(reinterpret_cast<char*>(&table) - into_page, into_page + sizeof table, PROT_READ | PROT_WRITE);
  table.clGetPlatformInfo = answer<&cl_icd_dispatch::clGetPlatformInfo, cl_platform_id>;
  table.clGetDeviceInfo = answer<&cl_icd_dispatch::clGetDeviceInfo, cl_device_id>;
  table.clGetKernelWorkGroupInfo = answer<&cl_icd_dispatch::clGetKernelWorkGroupInfo, cl_kernel, cl_device_id>;
  table.clEnqueueNDRangeKernel = launch;
  table.clCreateBuffer = create_buffer;
  table.clGetEventProfilingInfo = event_time;
  table.clCreateProgramWithSource = create_program;
  table.clBuildProgram = build_program;
  return platform;
}

cl_int list_platforms(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  static cl_platform_id platform = take_over_backend();
  if (room > 0) platforms[0] = platform;
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): the loader looks for this name
extern "C" __attribute__((visibility("default"))) void* clGetExtensionFunctionAddress(const char* func_name) {
  if (std::strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0) return reinterpret_cast<void*>(list_platforms);
  if (std::strcmp(func_name, "clGetPlatformInfo") != 0) return nullptr;
  return reinterpret_cast<void*>(&answer<&cl_icd_dispatch::clGetPlatformInfo, cl_platform_id>);
}
