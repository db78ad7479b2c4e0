// A piece of work: host arrays, and the launches that turn the inputs among them into the outputs.
#pragma once

#include <span>

#include "opencl/session.hpp"

namespace hnstune {

/// An input has only a source, an output only a result, and an in-place array has both.
struct Array {
  std::string name;
  std::span<std::byte> source, result;

  [[nodiscard]] size_t size() const { return std::max(source.size(), result.size()); }
  [[nodiscard]] bool is_input() const { return result.empty(); }
  [[nodiscard]] bool is_output() const { return source.empty(); }
  [[nodiscard]] cl_mem_flags access() const {
    return is_input() ? CL_MEM_READ_ONLY : is_output() ? CL_MEM_WRITE_ONLY : CL_MEM_READ_WRITE;
  }
};

/// The parts of one run are independent, so their transfers may overlap.
struct Part {
  std::vector<Array> arrays;
  /// Gets one buffer for each array.
  using Enqueue = std::function<void(Launcher&, const std::vector<cl::Buffer>&)>;
  Enqueue enqueue;
  /// A small piece of the same work, where a bad configuration could take minutes over the whole. May be empty.
  Enqueue sliver;
};

/// What outputs hold before a checked run: NaN both as float and as double, and an unlikely integer.
constexpr uint32_t poison_word = 0x7ff5a5a5;

}  // namespace hnstune
