// Buffers and images behind one interface, and samplers.
#pragma once

#include <functional>
#include <span>

#include "core/schedule.hpp"
#include "opencl/errors.hpp"

namespace hnstune {

using Events = std::vector<cl::Event>;

cl_image_format image_format(const PixelFormat& format);
/// In pixels, and last the layers of an array.
std::vector<int64_t> image_size(const cl::Memory& image);
/// For reading and writing. A driver's error names it.
cl::Memory create_memory(const cl::Context& context, const Allocation& wanted);
cl::Sampler create_sampler(const cl::Context& context, const Sampler& wanted);
/// Throws LaunchRefused where the buffer is too short.
cl::Memory create_slice(const cl::Memory& buffer, const Operand& slice);

/// Whether it is a large buffer of a CPU. Its runtime copies and fills with one thread, and the host can with all.
bool is_best_mapped(const cl::CommandQueue& queue, const cl::Memory& memory);
/// For such a buffer.
void with_mapping(const cl::CommandQueue& queue, const cl::Memory& memory, cl_map_flags flags,
                  const std::function<void(std::span<std::byte>)>& use);
// On all cores, since one core moves less than the memory, or the bus to a GPU, does.
void copy_bytes(void* to, const void* from, size_t size);
void fill_bytes(void* to, size_t size, uint32_t word);

/// Both take all of it, with an image's rows packed, and wait.
void upload(const cl::CommandQueue& queue, const cl::Memory& to, const void* from);
void download(const cl::CommandQueue& queue, const cl::Memory& from, void* to);
/// Fills a buffer or an image of any length with a 32-bit word, and waits.
void fill_words(const cl::CommandQueue& queue, const cl::Memory& memory, uint32_t word);

cl::Event enqueue_fill(const cl::CommandQueue& queue, const cl::Memory& buffer, const std::vector<std::byte>& pattern,
                       Extent extent, const Events& after = {});
/// Where an image takes part, all of it is copied.
cl::Event enqueue_copy(const cl::CommandQueue& queue, const cl::Memory& from, const cl::Memory& to, Extent extent,
                       const Events& after = {});

}  // namespace hnstune
