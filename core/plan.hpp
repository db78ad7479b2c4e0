// A configuration's whole work as plain data, for any size: programs, buffers, and steps with their arguments.
#pragma once

#include <optional>

#include "core/image.hpp"
#include "core/shape.hpp"

namespace hnstune {

/// An expression over the names of the configuration and of the problem's shape, and within steps of the variables.
using Rule = std::string;

/// A program's text. It stays with whoever runs the plan, and is neither stored nor exported.
struct Source {
  std::string text;
  std::string options;  ///< that only this host needs, such as its header folders
};

struct Program {
  std::string options;                       ///< build options that hold at every size
  std::map<std::string, Rule> size_defines;  ///< further -D options, which depend on the size
  std::shared_ptr<const Source> source;
  /// Of a user's kernel: the file as its spec names it, and the `source_digest` of that file without its headers.
  std::string file, digest;
};

enum class Access { read_only, write_only, read_write, scratch };

/// Or an image.
struct Buffer {
  std::string name;
  Access access = Access::read_only;
  Rule bytes;    ///< empty where only the data tells
  Rule initial;  ///< the 32-bit word that fills it before a run; empty for the application's data
  std::optional<Image<Rule>> image;
};

/// The values of each enum are in the order of OpenCL's constants.
struct Sampler {
  enum class Filter { nearest, linear };
  enum class Addressing { none, clamp_to_edge, clamp, repeat, mirrored_repeat };

  Filter filter = Filter::nearest;
  Addressing addressing = Addressing::clamp_to_edge;
  bool normalized = false;

  auto operator<=>(const Sampler&) const = default;
};

/// One number of a struct, or of a vector whose lanes differ.
struct Member {
  size_t offset = 0;
  ScalarType type;
  Rule value;
};

/// The part of a buffer that a kernel gets as a sub-buffer, in bytes.
struct Slice {
  Rule offset, bytes;
};

struct Argument {
  enum class Kind { buffer, scalar, local, sampler };

  Kind kind = Kind::buffer;
  std::string name;
  /// Of each lane of a scalar, unless it has members or the application gives it. The bytes of local memory. For a
  /// buffer it is empty, or gives the name to use in place of `name`.
  Rule value;
  ScalarType type{'u', 4};  ///< `unknown_type` until the kernel's signature has told it
  size_t lanes = 1;
  std::vector<Member> members;
  Sampler sampler;
  std::optional<Slice> slice;
};

/// Where a fill or a copy of a part starts in one of its buffers.
struct Start {
  Rule offset = "0";  ///< in elements
  int64_t element_bytes = 1;
};

struct Step {
  enum class Kind {
    launch,
    fill,  ///< a buffer with a scalar
    copy,  ///< one buffer to another
    set,   ///< a variable
    loop,  ///< while `when` holds
    each   ///< a loop that sets a variable to each item of a list
  };

  Kind kind = Kind::launch;
  std::string name;  ///< the kernel function, or the variable
  std::vector<Argument> arguments;
  std::vector<Rule> global;  ///< rounded up to a multiple of the local size
  std::vector<Rule> local;   ///< empty for the driver's choice
  size_t program = 0;
  Rule value;  ///< of the variable; the list of `each`; the elements of a fill or a copy, or empty for all
  Rule when;   ///< empty for always. A loop goes on while it holds
  std::vector<Step> steps;
  std::string where;          ///< its place in a spec, for messages; not stored
  std::vector<Start> starts;  ///< one for each buffer of a fill or a copy that has a `value`
  std::vector<Rule> offset;   ///< of a launch's global ids; empty for none

  /// Of a fill or a copy.
  [[nodiscard]] size_t buffer_count() const { return kind == Kind::fill ? 1 : 2; }
};

struct Plan {
  Config config;
  std::vector<Program> programs;
  std::vector<Buffer> memory;
  /// Worked out in order before the steps. A job's host loop gives some of them values of its own.
  std::vector<std::pair<std::string, Rule>> variables;
  std::vector<Step> steps;

  /// The kernel that does the work, and its sizes if one launch takes the whole problem. Where there are no
  /// sizes, the first launch of the steps stands for the plan.
  std::string entry;
  std::vector<Rule> global, local;

  // Where it may run.
  Rule local_bytes = "0", constant_bytes = "0";
  std::vector<Rule> conditions;  ///< must hold of the size
  std::vector<std::string> extensions;
  bool needs_int64 = false;

  std::string buffers = "plain";  ///< the name of a transfer strategy
  bool in_place = false;

  /// That one launch, as a step.
  [[nodiscard]] Step whole_launch(std::vector<Argument> arguments) const {
    return {Step::Kind::launch, entry, std::move(arguments), global, local};
  }
};

inline Argument buffer_argument(std::string name) { return {Argument::Kind::buffer, std::move(name)}; }

inline Argument uint_argument(std::string name, Rule value) {
  return {Argument::Kind::scalar, std::move(name), std::move(value)};
}

inline Step set_step(std::string variable, Rule value) {
  return {.kind = Step::Kind::set, .name = std::move(variable), .value = std::move(value)};
}

inline Step loop_step(Rule condition, std::vector<Step> steps) {
  return {.kind = Step::Kind::loop, .when = std::move(condition), .steps = std::move(steps)};
}

}  // namespace hnstune
