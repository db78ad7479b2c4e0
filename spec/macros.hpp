// The macros that a spec's kernels are built with: parameters, Defines, and those that Kernel Tuner implies.
#pragma once

#include "spec/spec.hpp"

namespace hnstune::spec {

/// For a spec whose kernels and arguments are read. Warns of parameters that cannot reach the kernel.
void choose_macros(Spec& spec);

}  // namespace hnstune::spec
