// Questions about a program that only the device's compiler can answer.
#pragma once

#include "opencl/session.hpp"
#include "spec/argument.hpp"

namespace hnstune::spec {

/// An argument as a kernel declares it.
struct Declared {
  std::string name, type;  ///< the type has no * and no qualifier
  Argument::Memory memory = Argument::Memory::scalar;
  bool is_read_only = false, is_write_only = false, is_volatile = false;
};

/// Nothing where the driver does not tell.
std::optional<std::vector<Declared>> declared_arguments(const cl::Kernel& kernel);
/// A type of OpenCL C itself. Three lanes are stored as four.
std::optional<Layout> built_in_type(std::string name);

/// Builds variations of one configuration's source.
struct Compiler {
  Session& session;
  const Source& source;
  std::string options;

  [[nodiscard]] std::optional<cl::Program> build(const std::string& text) const;
  /// The values of C expressions, in which `hnstune_it` points to global memory of the type. None if they do not build.
  [[nodiscard]] std::vector<uint32_t> evaluate(const std::string& type,
                                               const std::vector<std::string>& expressions) const;
  /// What a type's name stands for; nothing for a struct. A typedef costs a build, and its integers count as unsigned.
  [[nodiscard]] std::optional<Layout> number_type(const std::string& name) const;
};

}  // namespace hnstune::spec
