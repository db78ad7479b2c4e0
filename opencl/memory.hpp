// Buffers and images behind one interface, and samplers.
#pragma once

#include "core/schedule.hpp"
#include "opencl/errors.hpp"

namespace hnstune {

using Events = std::vector<cl::Event>;

cl_image_format image_format(const PixelFormat& format);
/// For reading and writing. A driver's error names it.
cl::Memory create_memory(const cl::Context& context, const Allocation& wanted);
cl::Sampler create_sampler(const cl::Context& context, const Sampler& wanted);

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
