// Holds a spec's arguments against a kernel's signature.
#pragma once

#include "opencl/session.hpp"
#include "spec/argument.hpp"

namespace hnstune::spec {

/// `every_type` takes in what pointers lead to, which a configuration may vary on purpose, and typedefs, which cost a
/// build each.
enum class Scrutiny { scalars, every_type };

/// The first argument that the plan's kernel would take for something else, in words; empty if there is none. Throws
/// BuildFailure.
std::string find_mismatch(Session& session, const Plan& plan, const Shape& shape,
                          const std::vector<Argument>& arguments, Scrutiny scrutiny);

}  // namespace hnstune::spec
