// hamming --resident: a set that stays on the device, and searches that the calling program asks for over the link.
#pragma once

#include "cli/jobs.hpp"

namespace hnstune::cli {

/// Until the link closes.
void serve_searches(const Context& context, const hamming::Job& set, const Placement& placement);

}  // namespace hnstune::cli
