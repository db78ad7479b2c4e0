// A kernel's arguments as a spec describes them.
#pragma once

#include "spec/document.hpp"

namespace hnstune::spec {

struct Fill {
  enum class Kind { constant, random, generator, file };
  Kind kind = Kind::constant;
  Rule value;  ///< the constant, the top of the random range, or the generator; may be empty
  std::filesystem::path file;
  uint64_t seed = 0;
  std::string where;
};

struct Tolerance {
  /// `usual` is exact for integers and relative for floats; the others are T1's validation methods.
  enum class Method { summed, absolute, relative, usual };
  Method method = Method::usual;
  double threshold = 0;
};

struct Argument {
  enum class Memory { scalar, vector, local };

  std::string name, where;
  ScalarType type;
  size_t lanes = 1;
  Memory memory = Memory::vector;
  Access access = Access::read_only;
  Rule size;  ///< in elements of all lanes; empty to take it from the file
  Fill fill;
  bool checked = false;
  std::optional<Fill> reference;
  Tolerance tolerance;

  [[nodiscard]] size_t element_bytes() const { return type.bytes * lanes; }
  /// As a step of a plan has it.
  [[nodiscard]] hnstune::Argument in_plan() const;
};

/// For what is the same in all configurations: each parameter that has several values becomes the list of them.
Rule over_all_values(Rule rule, const Document& document);

/// With their references, and with `checked` set for those whose output is compared.
std::vector<Argument> read_arguments(Document& document);

}  // namespace hnstune::spec
