// The integer types that kernels are specialised for, by their names in configurations: uint, long, long4, short16.
#pragma once

#include "core/device_info.hpp"

namespace hnstune {

struct Word {
  explicit Word(const std::string& name);

  std::string scalar;  ///< the unsigned OpenCL C type of one lane
  int64_t lane_bits;
  int64_t lanes;

  [[nodiscard]] int64_t bits() const { return lane_bits * lanes; }
  [[nodiscard]] std::string vector() const { return lanes == 1 ? scalar : scalar + std::to_string(lanes); }
  /// Defines SCALAR, VECTOR and LANES.
  [[nodiscard]] std::string options() const;
};

/// Those of `names` that the device can compile.
std::vector<Value> usable_words(const DeviceInfo& device, const std::vector<std::string>& names);

}  // namespace hnstune
