#include "capture/objects.hpp"

#include <cstring>

#include "core/image.hpp"

namespace hnstune::capture {

Objects& objects() {
  static auto* const all = new Objects;
  return *all;
}

void Objects::add(cl_mem handle) {
  const auto ask = next.clGetMemObjectInfo;
  Memory made{handle, handle, info<cl_mem_object_type>(ask, handle, CL_MEM_TYPE), 0,
              info<size_t>(ask, handle, CL_MEM_SIZE)};
  if (made.type == CL_MEM_OBJECT_BUFFER) {
    if (auto* const parent = info<cl_mem>(ask, handle, CL_MEM_ASSOCIATED_MEMOBJECT)) made.root = parent;
    made.offset = info<size_t>(ask, handle, CL_MEM_OFFSET);
  } else if (const ImageType* type = image_type_of(made.type)) {
    made.format = info<cl_image_format>(next.clGetImageInfo, handle, CL_IMAGE_FORMAT);
    made.bytes = info<size_t>(next.clGetImageInfo, handle, CL_IMAGE_ELEMENT_SIZE);
    made.axes = type->axes;
    for (size_t axis = 0; axis < type->axes; ++axis)
      made.bytes *= made.region.at(axis) = info<size_t>(next.clGetImageInfo, handle, type->size_query(axis));
  }
  memory.add(handle, made);
}

void Objects::add(cl_sampler handle) {
  const auto ask = [&](cl_sampler_info name) { return info<cl_uint>(next.clGetSamplerInfo, handle, name); };
  samplers.add(handle, {.as = Passed::As::sampler,
                        .normalized = ask(CL_SAMPLER_NORMALIZED_COORDS),
                        .addressing = ask(CL_SAMPLER_ADDRESSING_MODE),
                        .filter = ask(CL_SAMPLER_FILTER_MODE)});
}

void Objects::add(cl_kernel handle) {
  const auto ask = next.clGetKernelInfo;
  kernels.add(handle, {text_info(ask, handle, CL_KERNEL_FUNCTION_NAME),
                       sources_of(info<cl_program>(ask, handle, CL_KERNEL_PROGRAM)),
                       std::vector<Argument>(info<cl_uint>(ask, handle, CL_KERNEL_NUM_ARGS))});
}

// Drivers tell an argument's kind only of programs that were built to, so a handle is known by its value.
void Objects::set_argument(cl_kernel kernel, cl_uint position, size_t bytes, const void* value) {
  Argument given{{value != nullptr ? Passed::As::value : Passed::As::no_value, bytes}};
  if (void* handle = nullptr; value != nullptr && bytes == sizeof handle) {
    std::memcpy(&handle, value, bytes);
    memory.with(static_cast<cl_mem>(handle), [&](const Memory& known) {
      given = {{Passed::As::memory, known.bytes}, known};
    });
    samplers.with(static_cast<cl_sampler>(handle), [&](const Passed& known) { given.passed = known; });
  }
  kernels.with(kernel, [&](Kernel& known) {
    Argument& argument = known.arguments.at(position);
    given.passed.value = std::move(argument.passed.value);  // for its room
    const auto* start = static_cast<const uint8_t*>(value);
    given.passed.value.assign(start, start + (given.passed.as == Passed::As::value ? bytes : 0));
    argument = std::move(given);
  });
}

std::shared_ptr<const Sources> Objects::sources_of(cl_program program) {
  std::shared_ptr<const Sources> built;
  programs.with(program, [&](const Program& known) { built = known.built; });
  if (built) return built;
  return std::make_shared<const Sources>(Sources{
      .obstacle =
          "its program was made from a binary, so there is no source; if that came from a cache, turn the cache off"});
}

}  // namespace hnstune::capture
