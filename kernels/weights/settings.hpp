// A configuration of the weights kernel, and the sizes that follow from it.
#pragma once

#include "core/schedule.hpp"
#include "kernels/pairs/pairs.hpp"
#include "opencl/word.hpp"

namespace hnstune::weights {

constexpr int64_t max_fold = 6;

struct Settings {
  explicit Settings(const Config& config);

  Word word;
  Pairs pairs;  ///< unless that is plain, a team stands for a work-item below
  int64_t fold, pack_bits, step_bits, lane_bits, copies, group;
  std::string histogram, rows;

  /// The bits of one class that one of the kernel's WORDS holds.
  [[nodiscard]] int64_t class_word_bits() const { return fold > 0 ? word.lane_bits : word.bits(); }
  /// WORDS, where the classes are even.
  [[nodiscard]] int64_t fewest_words(int64_t length) const;
  /// The inner rows that a work-item needs before it takes a single step.
  [[nodiscard]] int64_t fixed_bits() const { return fold + pack_bits + lane_bits; }
  /// Whether the values go together, and a work-group's 32-bit counters cannot wrap.
  [[nodiscard]] bool sound() const;
};

Plan make_plan(const Config& config);

/// The nearest configuration that can run a code of this length with this many inner rows on the device.
Config fit(Config config, const DeviceInfo& device, int64_t length, int64_t inner_rows);

}  // namespace hnstune::weights
