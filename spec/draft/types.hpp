// A kernel's types in the terms of a spec.
#pragma once

#include "spec/compiler.hpp"
#include "spec/draft/outline.hpp"
#include "spec/draft/text.hpp"
#include "spec/spec.hpp"

namespace hnstune::spec {

/// A struct's Type, if the text tells its members and the compiler lays them out as a spec would. Else null.
Line struct_type(const Compiler& compiler, const Outline& outline, const std::string& type);
/// Of a Type.
Layout layout_of(const Json& type);

/// One argument of a kernel, for a process that has no compiler.
struct Typed {
  std::string name;
  Argument::Memory memory = Argument::Memory::scalar;
  Json type;  ///< null where only bytes will do
  bool may_be_written = true;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Typed, name, memory, type, may_be_written)

/// Of the spec's first kernel in its default configuration; none where the driver does not tell. Refuses a source that
/// does not build.
std::vector<Typed> typed_arguments(Session& session, const Spec& spec);

}  // namespace hnstune::spec
