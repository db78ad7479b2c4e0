// A piece of work: a plan, the values that its rules read, and the host arrays behind its buffers.
#pragma once

#include <algorithm>
#include <span>

#include "core/plan.hpp"

namespace hnstune {

/// Contents that are surely right: these bytes, or floats that are off by less than `absolute` plus `relative` times
/// the larger of their size and `least_size`.
struct Expectation {
  std::span<const std::byte> bytes;
  size_t float_bytes = 0;  ///< 4 or 8; zero where the bytes must be equal
  double absolute = 0, relative = 0, least_size = 0;
  size_t free_from = 0, free_to = 0;  ///< bytes that may hold anything
};

/// An input has only a source, an output only a result, and an in-place array has both.
struct Array {
  std::string name;  ///< of its buffer in the plan
  std::span<std::byte> source, result;
  std::optional<Expectation> expectation;  ///< of the result
  bool is_checked = true;                  ///< else nobody reads the result

  [[nodiscard]] size_t size() const { return std::max(source.size(), result.size()); }
  [[nodiscard]] bool is_input() const { return result.empty(); }
  [[nodiscard]] bool is_output() const { return source.empty(); }
  [[nodiscard]] bool is_in_place() const { return !is_input() && !is_output(); }
};

/// The parts of one run are independent, so their transfers may overlap.
struct Part {
  Plan plan;
  Config values;              ///< the sizes, and any variables that differ from the plan's
  std::vector<Array> arrays;  ///< one for each buffer that is not scratch
  /// The bytes of the scalar arguments that the plan leaves to the application.
  std::map<std::string, std::vector<std::byte>> scalars;
  /// Changes to `values` that each leave a sample of the work, the smallest first, where a bad configuration could
  /// take minutes over the whole.
  std::vector<Config> samples;
  /// Its kernels are known never to read an output or to write an input, so neither needs restoring between runs.
  bool keeps_to_access = true;
};

/// What outputs hold before a checked run: NaN as a half, a float and a double, and an unlikely integer.
constexpr uint32_t poison_word = 0x7ff57da5;

}  // namespace hnstune
