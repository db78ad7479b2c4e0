// The standalone header, with what it needs to know of the built-in kernels.
#pragma once

#include "db/standalone/header.hpp"

namespace hnstune {

std::string export_standalone(const std::vector<DeviceResults>& devices, const Notify& warn);

}  // namespace hnstune
