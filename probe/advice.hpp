// Advice for a device, where its measurements differ by more than their noise.
#pragma once

#include "core/device_info.hpp"
#include "core/measured.hpp"

namespace hnstune {

std::vector<std::string> advice(const DeviceInfo& device, const Measured& measured);

}  // namespace hnstune
