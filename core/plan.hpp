// A configuration's whole work as plain data, for any size: programs, buffers, and steps with their arguments.
#pragma once

#include "core/scalar.hpp"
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
};

enum class Access { read_only, write_only, read_write, scratch };

struct Buffer {
  std::string name;
  Access access = Access::read_only;
  Rule bytes;    ///< empty where only the data tells
  Rule initial;  ///< the 32-bit word that fills it before a run; empty for the application's data
};

struct Argument {
  enum class Kind { buffer, scalar, local };

  Kind kind = Kind::buffer;
  std::string name;
  Rule value;  ///< of each lane of a scalar, unless the application gives it; the bytes of local memory
  ScalarType type{'u', 4};
  size_t lanes = 1;
};

struct Step {
  enum class Kind {
    launch,
    fill,  ///< a buffer with a scalar
    copy,  ///< one buffer to another
    set,   ///< a variable
    loop
  };

  Kind kind = Kind::launch;
  std::string name;  ///< the kernel function, or the variable
  std::vector<Argument> arguments;
  std::vector<Rule> global;  ///< rounded up to a multiple of the local size
  std::vector<Rule> local;   ///< empty for the driver's choice
  size_t program = 0;
  Rule value;  ///< of the variable
  Rule when;   ///< empty for always. A loop goes on while it holds
  std::vector<Step> steps;
};

struct Plan {
  Config config;
  std::vector<Program> programs;
  std::vector<Buffer> memory;
  /// Worked out in order before the steps. A job's host loop gives some of them values of its own.
  std::vector<std::pair<std::string, Rule>> variables;
  std::vector<Step> steps;

  /// The kernel that does the work, and its sizes if one launch takes the whole problem.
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
