#include "opencl/memory.hpp"

#include <fmt/format.h>

#include <cstring>

#include "core/parallel.hpp"

#include <bit>

namespace hnstune {
namespace {

using Region = std::array<size_t, 3>;
constexpr Region origin{};

void require_success(cl_int status, const char* call) {
  if (status != CL_SUCCESS) throw cl::Error(status, call);
}

bool is_image(const cl::Memory& memory) { return memory.getInfo<CL_MEM_TYPE>() != CL_MEM_OBJECT_BUFFER; }

size_t image_property(const cl::Memory& image, cl_image_info name) {
  size_t value = 0;
  require_success(clGetImageInfo(image(), name, sizeof value, &value, nullptr), "clGetImageInfo");
  return std::max<size_t>(value, 1);
}

Region region_of(const cl::Memory& image) {
  const std::vector<int64_t> size = image_size(image);
  Region region{1, 1, 1};
  std::ranges::copy(size, region.begin());
  return region;
}

cl::Memory create_image(const cl::Context& context, const Image<int64_t>& image, size_t bytes) {
  const cl_image_format format = image_format(image.format);
  cl_image_desc shape{};
  shape.image_type = image.type().code;
  std::array axes{&shape.image_width, &shape.image_height, &shape.image_depth};
  if (image.type().is_array) axes.at(image.size.size() - 1) = &shape.image_array_size;
  for (size_t axis = 0; axis < image.size.size(); ++axis) *axes.at(axis) = image.size[axis];
  const cl::Buffer beneath =
      shape.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER ? cl::Buffer(context, CL_MEM_READ_WRITE, bytes) : cl::Buffer();
  shape.buffer = beneath();
  cl_int status = CL_SUCCESS;
  cl::Memory made(clCreateImage(context(), CL_MEM_READ_WRITE, &format, &shape, nullptr, &status), false);
  require_success(status, "clCreateImage");
  return made;
}

const cl_event* handles_of(const Events& events) { return events.empty() ? nullptr : &events.front()(); }

}  // namespace

cl_image_format image_format(const PixelFormat& format) {
  const ScalarType channel = format.channel;
  const bool is_signed = channel.kind == 'i';
  // The constants of each family stand in the order of their widths.
  const cl_channel_type narrowest =
      format.normalized ? (is_signed ? CL_SNORM_INT8 : CL_UNORM_INT8) : (is_signed ? CL_SIGNED_INT8 : CL_UNSIGNED_INT8);
  const cl_channel_type real = channel.bytes == 2 ? CL_HALF_FLOAT : CL_FLOAT;
  return {format.order().code, channel.kind == 'f' ? real : narrowest + std::countr_zero(channel.bytes)};
}

std::vector<int64_t> image_size(const cl::Memory& image) {
  const ImageType& type = *image_type_of(image.getInfo<CL_MEM_TYPE>());
  std::vector<int64_t> size(type.axes);
  for (size_t axis = 0; axis < type.axes; ++axis)
    size[axis] = static_cast<int64_t>(image_property(image, type.size_query(axis)));
  return size;
}

cl::Memory create_memory(const cl::Context& context, const Allocation& wanted) {
  try {
    return wanted.image ? create_image(context, *wanted.image, wanted.bytes)
                        : cl::Memory(cl::Buffer(context, CL_MEM_READ_WRITE, wanted.bytes));
  } catch (const cl::Error& error) {
    throw NamedError(error, fmt::format("'{}' ({} bytes)", wanted.name, wanted.bytes));
  }
}

cl::Sampler create_sampler(const cl::Context& context, const Sampler& wanted) {
  return {context, wanted.normalized ? cl_bool{CL_TRUE} : cl_bool{CL_FALSE},
          CL_ADDRESS_NONE + static_cast<cl_addressing_mode>(wanted.addressing),
          CL_FILTER_NEAREST + static_cast<cl_filter_mode>(wanted.filter)};
}

cl::Memory create_slice(const cl::Memory& buffer, const Operand& slice) {
  const size_t room = buffer.getInfo<CL_MEM_SIZE>();
  const std::string& name = slice.argument.name;
  if (slice.bytes > room || slice.offset > room - slice.bytes)
    throw LaunchRefused(
        fmt::format("a slice ends at byte {} of '{}', which has {}", slice.offset + slice.bytes, name, room));
  if (slice.bytes == room) return buffer;
  // A sub-buffer can have none of its own.
  const cl::Memory parent = buffer.getInfo<CL_MEM_ASSOCIATED_MEMOBJECT>();
  const cl_buffer_region region{buffer.getInfo<CL_MEM_OFFSET>() + slice.offset, slice.bytes};
  cl::Buffer whole(parent() != nullptr ? parent() : buffer(), true);
  return whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

bool is_best_mapped(const cl::CommandQueue& queue, const cl::Memory& memory) {
  constexpr size_t least_bytes = 4 << 20;
  return memory.getInfo<CL_MEM_SIZE>() >= least_bytes && !is_image(memory) &&
         (queue.getInfo<CL_QUEUE_DEVICE>().getInfo<CL_DEVICE_TYPE>() & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU)) ==
             CL_DEVICE_TYPE_CPU;
}

void with_mapping(const cl::CommandQueue& queue, const cl::Memory& memory, cl_map_flags flags,
                  const std::function<void(std::span<std::byte>)>& use) {
  const size_t size = memory.getInfo<CL_MEM_SIZE>();
  void* mapped = queue.enqueueMapBuffer(cl::Buffer(memory(), true), CL_TRUE, flags, 0, size);
  use({static_cast<std::byte*>(mapped), size});
  queue.enqueueUnmapMemObject(memory, mapped);
  queue.finish();
}

void copy_bytes(void* to, const void* from, size_t size) {
  parallel_blocks(size, 4 << 20, [&](size_t begin, size_t end) {
    std::memcpy(static_cast<char*>(to) + begin, static_cast<const char*>(from) + begin, end - begin);
  });
}

void fill_bytes(void* to, size_t size, uint32_t word) {
  parallel_blocks(size, 4 << 20, [&](size_t begin, size_t end) {
    for (; begin + 4 <= end; begin += 4) std::memcpy(static_cast<char*>(to) + begin, &word, 4);
    std::memcpy(static_cast<char*>(to) + begin, &word, end - begin);
  });
}

void upload(const cl::CommandQueue& queue, const cl::Memory& to, const void* from) {
  if (is_best_mapped(queue, to))
    return with_mapping(queue, to, CL_MAP_WRITE, [&](auto bytes) { copy_bytes(bytes.data(), from, bytes.size()); });
  if (!is_image(to))
    return void(queue.enqueueWriteBuffer(cl::Buffer(to(), true), CL_TRUE, 0, to.getInfo<CL_MEM_SIZE>(), from));
  require_success(
      clEnqueueWriteImage(queue(), to(), CL_TRUE, origin.data(), region_of(to).data(), 0, 0, from, 0, nullptr, nullptr),
      "clEnqueueWriteImage");
}

void download(const cl::CommandQueue& queue, const cl::Memory& from, void* to) {
  if (is_best_mapped(queue, from))
    return with_mapping(queue, from, CL_MAP_READ, [&](auto bytes) { copy_bytes(to, bytes.data(), bytes.size()); });
  if (!is_image(from))
    return void(queue.enqueueReadBuffer(cl::Buffer(from(), true), CL_TRUE, 0, from.getInfo<CL_MEM_SIZE>(), to));
  require_success(clEnqueueReadImage(queue(), from(), CL_TRUE, origin.data(), region_of(from).data(), 0, 0, to, 0,
                                     nullptr, nullptr),
                  "clEnqueueReadImage");
}

void fill_words(const cl::CommandQueue& queue, const cl::Memory& memory, uint32_t word) {
  if (is_best_mapped(queue, memory))
    return with_mapping(queue, memory, CL_MAP_WRITE, [&](auto bytes) { fill_bytes(bytes.data(), bytes.size(), word); });
  if (is_image(memory)) {
    const Region pixels = region_of(memory);
    const size_t bytes = pixels[0] * pixels[1] * pixels[2] * image_property(memory, CL_IMAGE_ELEMENT_SIZE);
    return upload(queue, memory, std::vector<uint32_t>(bytes / 4 + 1, word).data());
  }
  const cl::Buffer buffer(memory(), true);
  const size_t size = buffer.getInfo<CL_MEM_SIZE>();
  const size_t tail = size % 4;
  if (size > tail) queue.enqueueFillBuffer(buffer, word, 0, size - tail);
  if (tail > 0) queue.enqueueWriteBuffer(buffer, CL_TRUE, size - tail, tail, &word);
  queue.finish();
}

cl::Event enqueue_fill(const cl::CommandQueue& queue, const cl::Memory& buffer, const std::vector<std::byte>& pattern,
                       Extent extent, const Events& after) {
  cl::Event done;
  require_success(clEnqueueFillBuffer(queue(), buffer(), pattern.data(), pattern.size(), extent.offsets[0],
                                      extent.bytes > 0 ? extent.bytes : buffer.getInfo<CL_MEM_SIZE>(), after.size(),
                                      handles_of(after), &done()),
                  "clEnqueueFillBuffer");
  return done;
}

cl::Event enqueue_copy(const cl::CommandQueue& queue, const cl::Memory& from, const cl::Memory& to, Extent extent,
                       const Events& after) {
  cl::Event done;
  const cl_event* waits = handles_of(after);
  cl_event* event = &done();
  const size_t* start = origin.data();
  const bool from_image = is_image(from);
  const bool to_image = is_image(to);
  const Region pixels = from_image ? region_of(from) : to_image ? region_of(to) : origin;
  if (from_image && to_image) {
    require_success(clEnqueueCopyImage(queue(), from(), to(), start, start, pixels.data(), after.size(), waits, event),
                    "clEnqueueCopyImage");
  } else if (from_image) {
    require_success(
        clEnqueueCopyImageToBuffer(queue(), from(), to(), start, pixels.data(), 0, after.size(), waits, event),
        "clEnqueueCopyImageToBuffer");
  } else if (to_image) {
    require_success(
        clEnqueueCopyBufferToImage(queue(), from(), to(), 0, start, pixels.data(), after.size(), waits, event),
        "clEnqueueCopyBufferToImage");
  } else {
    require_success(
        clEnqueueCopyBuffer(queue(), from(), to(), extent.offsets[0], extent.offsets[1],
                            extent.bytes > 0 ? extent.bytes : from.getInfo<CL_MEM_SIZE>(), after.size(), waits, event),
        "clEnqueueCopyBuffer");
  }
  return done;
}

}  // namespace hnstune
