// The OpenCL layer: the calls that it looks at. Each gives the program what the driver would have.
#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "capture/launches.hpp"

namespace hnstune::capture {
namespace {

using Calls = cl_icd_dispatch;

/// As the clGet*Info calls do.
template <class Item>
cl_int answer(std::span<const Item> items, size_t room, void* value, size_t* size) {
  if (value != nullptr && room < items.size_bytes()) return CL_INVALID_VALUE;
  if (value != nullptr) std::ranges::copy(items, static_cast<Item*>(value));
  if (size != nullptr) *size = items.size_bytes();
  return CL_SUCCESS;
}

// Queues profile, and hide it from a program that did not ask for that.

cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties asked,
                              cl_int* status) {
  cl_command_queue queue = (asked & CL_QUEUE_PROFILING_ENABLE) != 0
                               ? nullptr
                               : next.clCreateCommandQueue(context, device, asked | CL_QUEUE_PROFILING_ENABLE, status);
  quietly([&] { objects().queues.add(queue, {}); });
  return queue != nullptr ? queue : next.clCreateCommandQueue(context, device, asked, status);
}

cl_command_queue create_queue_with(cl_context context, cl_device_id device, const cl_queue_properties* given,
                                   cl_int* status) {
  cl_command_queue queue = nullptr;
  quietly([&] {
    AskedProperties asked;
    AskedProperties profiling{CL_QUEUE_PROPERTIES, 0};
    for (const cl_queue_properties* pair = given; pair != nullptr && pair[0] != 0; pair += 2) {
      asked.insert(asked.end(), pair, pair + 2);
      if (pair[0] == CL_QUEUE_PROPERTIES) {
        profiling[1] = pair[1];
      } else {
        profiling.insert(profiling.end(), pair, pair + 2);
      }
    }
    if ((profiling[1] & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)) != 0) return;
    if (given != nullptr) asked.push_back(0);
    profiling[1] |= CL_QUEUE_PROFILING_ENABLE;
    profiling.push_back(0);
    queue = next.clCreateCommandQueueWithProperties(context, device, profiling.data(), status);
    objects().queues.add(queue, asked);
  });
  return queue != nullptr ? queue : next.clCreateCommandQueueWithProperties(context, device, given, status);
}

cl_int queue_info(cl_command_queue queue, cl_command_queue_info name, size_t room, void* value, size_t* size) {
  cl_int status = next.clGetCommandQueueInfo(queue, name, room, value, size);
  const bool knows_array =
      name == CL_QUEUE_PROPERTIES_ARRAY && next.clGetCommandQueueInfo(queue, name, 0, nullptr, nullptr) == CL_SUCCESS;
  objects().queues.with(queue, [&](const AskedProperties& asked) {
    if (name == CL_QUEUE_PROPERTIES && status == CL_SUCCESS && value != nullptr)
      *static_cast<cl_command_queue_properties*>(value) &= ~cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE};
    if (knows_array) status = answer(std::span(asked), room, value, size);
  });
  return status;
}

cl_int event_time(cl_event event, cl_profiling_info name, size_t room, void* value, size_t* size) {
  bool is_hidden = false;
  objects().queues.with(info<cl_command_queue>(next.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE),
                        [&](const auto&) { is_hidden = true; });
  return is_hidden ? CL_PROFILING_INFO_NOT_AVAILABLE : next.clGetEventProfilingInfo(event, name, room, value, size);
}

// Programs keep their sources. A build may call back before it returns, so they are gathered first.

cl_program create_program(cl_context context, cl_uint count, const char** strings, const size_t* lengths,
                          cl_int* status) {
  cl_program program = next.clCreateProgramWithSource(context, count, strings, lengths, status);
  quietly([&] {
    std::string text;
    for (cl_uint i = 0; program != nullptr && i < count; ++i)
      text.append(strings[i], strnlen(strings[i], lengths == nullptr || lengths[i] == 0 ? PTRDIFF_MAX : lengths[i]));
    objects().programs.add(program, {text});
  });
  return program;
}

void gather(cl_program program, const char* options, const Headers& given) {
  ++logbook->programs;
  const std::optional<Program> made = objects().programs.find(program);
  if (!made) return;
  const auto built =
      std::make_shared<const Sources>(gather_sources(made->text, options != nullptr ? options : "", given));
  objects().programs.with(program, [&](Program& known) { known.built = built; });
}

using BuildCallback = void(CL_CALLBACK*)(cl_program, void*);

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                     BuildCallback notify, void* data) {
  quietly([&] { gather(program, options, {}); });
  return next.clBuildProgram(program, count, devices, options, notify, data);
}

cl_int compile_program(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                       cl_uint header_count, const cl_program* headers, const char** names, BuildCallback notify,
                       void* data) {
  quietly([&] {
    Headers given;
    for (cl_uint i = 0; headers != nullptr && names != nullptr && i < header_count; ++i)
      objects().programs.with(headers[i], [&](const Program& header) { given.emplace(names[i], header.text); });
    gather(program, options, given);
  });
  return next.clCompileProgram(program, count, devices, options, header_count, headers, names, notify, data);
}

cl_program link_program(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                        cl_uint part_count, const cl_program* parts, BuildCallback notify, void* data, cl_int* status) {
  cl_program program = next.clLinkProgram(context, count, devices, options, part_count, parts, notify, data, status);
  quietly([&] {
    std::vector<Sources> all;
    for (cl_uint i = 0; program != nullptr && i < part_count; ++i) all.push_back(*objects().sources_of(parts[i]));
    objects().programs.add(program, {"", std::make_shared<const Sources>(join_sources(all))});
  });
  return program;
}

// Kernels keep their arguments.

cl_int create_kernels(cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* count) {
  cl_uint own = 0;
  if (count == nullptr) count = &own;
  const cl_int status = next.clCreateKernelsInProgram(program, room, kernels, count);
  for (cl_uint i = 0; status == CL_SUCCESS && kernels != nullptr && i < *count; ++i)
    quietly([&] { objects().add(kernels[i]); });
  return status;
}

cl_kernel clone_kernel(cl_kernel original, cl_int* status) {
  cl_kernel clone = next.clCloneKernel(original, status);
  quietly([&] { objects().kernels.add(clone, objects().kernels.find(original).value()); });
  return clone;
}

cl_int set_argument(cl_kernel kernel, cl_uint position, size_t bytes, const void* value) {
  const cl_int status = next.clSetKernelArg(kernel, position, bytes, value);
  if (status == CL_SUCCESS) quietly([&] { objects().set_argument(kernel, position, bytes, value); });
  return status;
}

cl_int set_shared_pointer(cl_kernel kernel, cl_uint position, const void* pointer) {
  const cl_int status = next.clSetKernelArgSVMPointer(kernel, position, pointer);
  const auto set = [&](Kernel& known) { known.arguments.at(position) = {{Passed::As::shared_pointer}}; };
  if (status == CL_SUCCESS) quietly([&] { objects().kernels.with(kernel, set); });
  return status;
}

cl_int set_execution_info(cl_kernel kernel, cl_kernel_exec_info name, size_t bytes, const void* value) {
  const cl_int status = next.clSetKernelExecInfo(kernel, name, bytes, value);
  if (status == CL_SUCCESS && name == CL_KERNEL_EXEC_INFO_SVM_PTRS)
    objects().kernels.with(kernel, [&](Kernel& known) { known.uses_shared_pointers = bytes > 0; });
  return status;
}

template <class Item>
std::span<const Item> items_at(const Item* start, size_t count) {
  return {start, start != nullptr ? count : 0};
}

cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t* offset, const size_t* global,
                     const size_t* local, cl_uint count, const cl_event* after, cl_event* event) {
  // What is malformed, or has no work, is left to the driver.
  if (axes < 1 || axes > 3 || global == nullptr || std::count(global, global + axes, 0) > 0 ||
      (count == 0) != (after == nullptr))
    return next.clEnqueueNDRangeKernel(queue, kernel, axes, offset, global, local, count, after, event);
  Launch launch({queue, kernel, items_at(offset, axes), {global, axes}, items_at(local, axes), {after, count}});
  const cl_int status =
      next.clEnqueueNDRangeKernel(queue, kernel, axes, offset, global, local, launch.wait_count(count),
                                  launch.wait_list(after), launch.event(event));
  launch.end(status, event);
  return status;
}

cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint count, const cl_event* after, cl_event* event) {
  if ((count == 0) != (after == nullptr)) return next.clEnqueueTask(queue, kernel, count, after, event);
  constexpr std::array<size_t, 1> one{1};
  Launch launch({queue, kernel, {}, one, one, {after, count}});
  const cl_int status =
      next.clEnqueueTask(queue, kernel, launch.wait_count(count), launch.wait_list(after), launch.event(event));
  launch.end(status, event);
  return status;
}

/// The calls that differ only in their arguments.
template <auto Call, class = std::remove_reference_t<decltype(next.*Call)>>
struct Hooks;

template <auto Call, class Result, class... Arguments>
struct Hooks<Call, Result (*)(Arguments...)> {
  static Result making(Arguments... arguments) {
    Result made = (next.*Call)(arguments...);
    if (made != nullptr) quietly([&] { objects().add(made); });
    return made;
  }

  template <auto Objects::*Member, int Change>
  static Result counting(Arguments... handle) {
    (objects().*Member).count(handle..., Change);
    return (next.*Call)(handle...);
  }

  /// After these the program may know that a launch has ended, and may exit at once.
  static Result waiting(Arguments... arguments) {
    Result result = (next.*Call)(arguments...);
    collect();
    return result;
  }
};

template <auto... Each>
void follow_making(Calls& calls) {
  ((calls.*Each = Hooks<Each>::making), ...);
}

template <auto Retain, auto Release, auto Member>
void follow_counting(Calls& calls) {
  calls.*Retain = Hooks<Retain>::template counting<Member, 1>;
  calls.*Release = Hooks<Release>::template counting<Member, -1>;
}

template <auto... Each>
void follow_waiting(Calls& calls) {
  ((calls.*Each = Hooks<Each>::waiting), ...);
}

/// The loader passes over the calls that are null.
Calls hooked_calls() {
  Calls calls{};
  follow_making<&Calls::clCreateBuffer, &Calls::clCreateBufferWithProperties, &Calls::clCreateSubBuffer,
                &Calls::clCreateImage, &Calls::clCreateImage2D, &Calls::clCreateImage3D,
                &Calls::clCreateImageWithProperties, &Calls::clCreatePipe, &Calls::clCreateFromGLBuffer,
                &Calls::clCreateFromGLTexture, &Calls::clCreateFromGLTexture2D, &Calls::clCreateFromGLTexture3D,
                &Calls::clCreateFromGLRenderbuffer, &Calls::clCreateSampler, &Calls::clCreateSamplerWithProperties,
                &Calls::clCreateKernel>(calls);
  follow_counting<&Calls::clRetainCommandQueue, &Calls::clReleaseCommandQueue, &Objects::queues>(calls);
  follow_counting<&Calls::clRetainMemObject, &Calls::clReleaseMemObject, &Objects::memory>(calls);
  follow_counting<&Calls::clRetainSampler, &Calls::clReleaseSampler, &Objects::samplers>(calls);
  follow_counting<&Calls::clRetainProgram, &Calls::clReleaseProgram, &Objects::programs>(calls);
  follow_counting<&Calls::clRetainKernel, &Calls::clReleaseKernel, &Objects::kernels>(calls);
  follow_waiting<&Calls::clFinish, &Calls::clWaitForEvents, &Calls::clGetEventInfo, &Calls::clEnqueueReadBuffer,
                 &Calls::clEnqueueReadBufferRect, &Calls::clEnqueueReadImage, &Calls::clEnqueueMapBuffer,
                 &Calls::clEnqueueMapImage>(calls);
  calls.clCreateCommandQueue = create_queue;
  calls.clCreateCommandQueueWithProperties = create_queue_with;
  calls.clGetCommandQueueInfo = queue_info;
  calls.clGetEventProfilingInfo = event_time;
  calls.clCreateProgramWithSource = create_program;
  calls.clBuildProgram = build_program;
  calls.clCompileProgram = compile_program;
  calls.clLinkProgram = link_program;
  calls.clCreateKernelsInProgram = create_kernels;
  calls.clCloneKernel = clone_kernel;
  calls.clSetKernelArg = set_argument;
  calls.clSetKernelArgSVMPointer = set_shared_pointer;
  calls.clSetKernelExecInfo = set_execution_info;
  calls.clEnqueueNDRangeKernel = enqueue_range;
  calls.clEnqueueTask = enqueue_task;
  return calls;
}

}  // namespace
}  // namespace hnstune::capture

#define HNSTUNE_EXPORT extern "C" __attribute__((visibility("default")))

// NOLINTBEGIN(readability-identifier-naming): the loader looks for these names
HNSTUNE_EXPORT cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void* param_value,
                                     size_t* param_value_size_ret) {
  using namespace hnstune::capture;
  constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (param_name == CL_LAYER_NAME)
    return answer<char>("hnstune capture", param_value_size, param_value, param_value_size_ret);
  if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  return answer(std::span<const cl_layer_api_version>(&version, 1), param_value_size, param_value,
                param_value_size_ret);
}

/// A process may have several loaders. The calls that the layer makes go to an object's driver through any of them.
HNSTUNE_EXPORT cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch, cl_uint* num_entries_ret,
                                  const cl_icd_dispatch** layer_dispatch_ret) {
  using namespace hnstune::capture;
  constexpr size_t known_entries = sizeof(Calls) / sizeof(void*);
  static const Calls calls = [&] {
    std::memcpy(&next, target_dispatch, std::min<size_t>(num_entries, known_entries) * sizeof(void*));
    // The program may close its loader and open it again, and those calls must still be there.
    if (Dl_info loader{}; dladdr(reinterpret_cast<void*>(next.clGetPlatformIDs), &loader) != 0)
      dlopen(loader.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    const char* id = std::getenv(logbook_variable);
    logbook = id != nullptr ? Logbook::join(static_cast<int>(std::strtol(id, nullptr, 10))) : nullptr;
    return logbook != nullptr ? hooked_calls() : Calls{};
  }();
  *num_entries_ret = known_entries;
  *layer_dispatch_ret = &calls;
  return CL_SUCCESS;
}

// Newer loaders reject a layer without these two.

HNSTUNE_EXPORT cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                                                cl_uint* num_entries_ret, const cl_icd_dispatch** layer_dispatch_ret,
                                                const cl_properties* /*properties*/) {
  return clInitLayer(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}

HNSTUNE_EXPORT cl_int clDeinitLayer() { return CL_SUCCESS; }
// NOLINTEND(readability-identifier-naming)
