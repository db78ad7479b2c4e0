// The host's side of pairs.cl: a configuration's `unit` and `tile`, and the sizes that follow from them.
#pragma once

#include "opencl/workload.hpp"

namespace hnstune {

struct Pairs {
  /// The unit of a kernel's first source, which is also meant where a configuration names none.
  static constexpr const char* plain = "plain";

  /// The most that `tile` times a vector's bits may be, for `mma` to keep its matrices in registers.
  static constexpr int64_t matrix_bits = 6144;

  /// Those beside `plain` that need no trial.
  static std::vector<Value> portable_units(const DeviceInfo& device);
  /// The one of them whose lanes suit the device, or null.
  static const char* native_lanes(const DeviceInfo& device);
  /// `plain`, those of `portable`, and the special units that the device offers.
  static std::vector<Value> units(const DeviceInfo& device, const std::vector<Value>& portable);
  /// pairs.cl, followed by a kernel that is written on it.
  static std::string source_with(const char* kernel);

  explicit Pairs(const Config& config);

  std::string unit;  ///< plain, scalar, lanes8, lanes16, vpopcnt or mma
  int64_t tile;
  bool carry_save;

  [[nodiscard]] bool is_plain() const { return unit == plain; }
  [[nodiscard]] bool is_special() const;
  [[nodiscard]] int64_t lanes() const;
  /// The work-items that hold `held` vectors together, and meet `step` others at a time.
  [[nodiscard]] int64_t team() const { return unit == "mma" ? 32 : 1; }
  [[nodiscard]] int64_t held() const { return tile * (unit == "mma" ? 16 : lanes()); }
  [[nodiscard]] int64_t step() const { return unit == "mma" ? 8 : 2; }

  /// The counting that this many pairs take.
  [[nodiscard]] Demand demand(double pairs, int64_t bits) const;
  /// Gives the plan its program, for vectors of `bits`, and says where it may run. `shared` is as in pairs.cl.
  void add_program(Plan& plan, const Rule& bits, bool shared) const;
};

/// The special unit that a plan needs, or else empty.
std::string special_unit_of(const Plan& plan);

}  // namespace hnstune
