// A plan, worked out for one size: numbers in place of rules, and loops unrolled.
#pragma once

#include <array>
#include <optional>

#include "core/device_info.hpp"
#include "core/plan.hpp"
#include "core/scope.hpp"

namespace hnstune {

/// The plan's one launch for the whole problem, or else its first, and the memory that it takes.
struct Launch {
  std::string options;
  std::vector<int64_t> global, local;
  int64_t local_bytes = 0, constant_bytes = 0;
  std::string entry;
  std::vector<int64_t> offset;  ///< of the global ids; empty for none
};

/// Throws where a rule cannot be worked out or a condition fails.
Launch resolve(const Plan& plan, const Shape& shape);

/// The bytes that a fill or a copy takes.
struct Extent {
  int64_t bytes = 0;                 ///< zero for the whole of its first buffer
  std::array<int64_t, 2> offsets{};  ///< into that buffer, and into a copy's target

  [[nodiscard]] bool has_offset() const { return offsets[0] > 0 || offsets[1] > 0; }
};

struct Operand {
  Argument argument;           ///< a buffer has the name that its rule chose
  size_t bytes = 0;            ///< of a scalar, of local memory or of a slice
  std::optional<Value> value;  ///< of a scalar, unless the application gives it; a list for members
  size_t offset = 0;           ///< of a slice

  /// The bytes of `value`, in every lane or member.
  [[nodiscard]] std::vector<std::byte> encoded() const;
};

/// A launch, a fill or a copy.
struct Command {
  Step::Kind kind = Step::Kind::launch;
  size_t program = 0;
  std::string entry;
  std::vector<int64_t> global, local;
  std::vector<Operand> operands;
  Extent extent;
  std::string where;            ///< of its step
  std::vector<int64_t> offset;  ///< of the global ids; empty for none
};

/// Launches of one plan that have the same form need only one compilation, even where a runtime compiles for each
/// local size.
std::string compiled_form(const Command& launch);

struct Allocation {
  std::string name;
  Access access = Access::read_only;
  int64_t bytes = 0;  ///< zero where only the data tells
  std::optional<uint32_t> initial;
  std::optional<Image<int64_t>> image;
};

struct Schedule {
  /// Steps that one run may take, the turns of its loops counted.
  static constexpr int64_t max_steps = 1 << 16;

  std::vector<std::string> options;  ///< of each program
  std::vector<Allocation> memory;
  std::vector<Command> commands;
};

/// Throws where a size cannot be worked out, or leaves a scratch buffer or an image empty.
std::vector<Allocation> allocations(const Plan& plan, const Scope& scope);
/// Of all that they take, as far as the plan tells; zero where it cannot run.
int64_t memory_bytes(const Plan& plan, const Shape& shape);
/// `values` are the sizes, and any variables that are to differ from the plan's. Throws where a rule cannot be worked
/// out, or an integer argument would lose its fraction or its high bits.
Schedule unroll(const Plan& plan, const Config& values);
/// For showing a plan at any size: no commands where they cannot be worked out or are too many.
Schedule unroll_if_possible(const Plan& plan, const Shape& shape);

/// Why the plan's own rules exclude this size; empty if they do not. Of a long run, only the start is looked at.
std::string broken_rule(const Plan& plan, const Shape& shape);
/// The same, or else the limit of the device that it would break.
std::string broken_limit(const Plan& plan, const Shape& shape, const DeviceInfo& device);

/// What `resolve` and `unroll_if_possible` give.
struct Layout {
  Launch launch;
  Schedule schedule;
};

/// Nothing where there is a `broken_limit`. For lookups: it works the steps out only once.
std::optional<Layout> layout_if_safe(const Plan& plan, const Shape& shape, const DeviceInfo& device);

/// "-DNAME=value". Refuses a value that could not stay one option on every driver.
std::string define_option(const std::string& name, const Value& value);

}  // namespace hnstune
