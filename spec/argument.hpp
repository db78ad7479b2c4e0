// A kernel's arguments as a spec describes them.
#pragma once

#include "spec/check.hpp"
#include "spec/document.hpp"
#include "spec/fill.hpp"

namespace hnstune::spec {

/// In the order of a Sampler's enums.
inline const std::vector<std::string> filter_words{"Nearest", "Linear"},
    addressing_words{"None", "ClampToEdge", "Clamp", "Repeat", "MirroredRepeat"};

struct Argument {
  enum class Memory { scalar, vector, local, image, sampler };

  std::string name, where;
  Layout layout;
  Memory memory = Memory::vector;
  Access access = Access::read_only;
  Rule size;                 ///< in elements of all lanes; empty to take it from the file
  bool size_varies = false;  ///< by configuration
  std::optional<Image<Rule>> image;
  Sampler sampler;
  Fill fill;

  mutable bool is_fixed = false;  ///< a scalar whose value is written into other rules of the plan
  bool starts_as_zeros = false;   ///< scratch that is cleared outside the timed run
  bool checked = false;
  bool meant_as_output = false;  ///< the spec says so; otherwise it may only have left out the AccessType
  Check check;
  std::optional<Fill> reference;
  std::optional<Rule> reference_size;  ///< where it may differ from `size`; empty to take it from the file

  [[nodiscard]] bool is_memory() const { return memory == Memory::vector || memory == Memory::image; }
  /// Whether a plan can hold its value, so that an application need not give it.
  [[nodiscard]] bool has_rule() const;
  /// As a step of a plan has it, and as the plan's memory does.
  [[nodiscard]] hnstune::Argument in_plan() const;
  [[nodiscard]] Buffer in_memory() const;
};

using Arguments = std::vector<Argument>;

/// Null if there is none.
const Argument* find_argument(const Arguments& arguments, const std::string& name);
bool is_read_by_a_count(const Arguments& arguments, size_t position);
std::vector<std::string> names_of(const Arguments& arguments);

/// One rule for all numbers, or one for each number of an element. For a vector, a longer list repeats.
std::vector<Rule> read_values(const Field& field, const Layout& layout, const std::function<Rule(const Field&)>& rule);
/// A scalar of a plan that has these values.
hnstune::Argument scalar_argument(std::string name, const Layout& layout, const std::vector<Rule>& values);

/// The spec's, then those that only its reference kernel has. With their checks and references.
Arguments read_arguments(Document& document);

}  // namespace hnstune::spec
