// Finds out whether a device offers a special unit, by building, running and checking a small program.
#pragma once

#include "opencl/session.hpp"

namespace hnstune {

/// Throws `no_result` if it does not build or is wrong, unless the driver ends the process.
/// If `timed`, returns several runs' seconds for one bit compared.
std::vector<double> try_unit(Session& session, const std::string& unit, bool timed);

}  // namespace hnstune
