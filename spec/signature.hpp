// Holds a plan's launches against the signatures of their kernels.
#pragma once

#include "opencl/session.hpp"
#include "spec/argument.hpp"

namespace hnstune::spec {

/// `everything` takes in what pointers lead to, which a configuration may vary on purpose, typedefs and structs, which
/// cost a build each, and whether the kernel exists and takes the work-group.
enum class Scrutiny { scalars, everything };

/// The first argument that a kernel would take for something else, in words; empty if there is none. The numbers in the
/// launches that run get their types. Throws BuildFailure or LaunchRefused.
std::string find_mismatch(Session& session, Plan& plan, const Shape& shape, const Arguments& arguments,
                          Scrutiny scrutiny);
/// Gives the numbers their types in all launches whose kernels build, since other sizes may take other steps.
void type_numbers(Session& session, Plan& plan, const Shape& shape);

}  // namespace hnstune::spec
