// Has the driver compile all that a plan needs, without its data, so that its cache serves another worker.
#pragma once

#include "opencl/session.hpp"

namespace hnstune {

/// Throws what a trial would, or Error if a launch is left running.
void rehearse(Session& session, const Plan& plan, const Shape& shape);

}  // namespace hnstune
