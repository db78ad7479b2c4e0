// Holds a plan's launches against the signatures of their kernels.
#pragma once

#include "spec/compiler.hpp"

namespace hnstune::spec {

/// `everything` takes in what pointers lead to, which a configuration may vary on purpose, typedefs and structs, which
/// cost a build each, and whether the kernel exists and takes the work-group.
enum class Scrutiny { scalars, everything };

/// How a struct's layout differs from the compiler's, in words; empty if it does not. Members that have other names in
/// the source are held only by the size of the whole.
std::string struct_mismatch(const Compiler& compiler, const Layout& layout, const std::string& type);
/// The first argument that a kernel would take for something else, in words; empty if there is none. The numbers in the
/// launches that run get their types. Throws BuildFailure or LaunchRefused.
std::string find_mismatch(Session& session, Plan& plan, const Shape& shape, const Arguments& arguments,
                          Scrutiny scrutiny);
/// Gives the numbers their types in all launches whose kernels build, since other sizes may take other steps.
void type_numbers(Session& session, Plan& plan, const Shape& shape);

}  // namespace hnstune::spec
