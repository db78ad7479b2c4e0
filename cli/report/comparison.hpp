// Devices side by side.
#pragma once

#include "cli/report/contents.hpp"

namespace hnstune::cli {

/// Their ceilings, their winners' rates, and what one's winner loses on another. Nothing for a single device.
std::string side_by_side(const std::vector<DeviceReport>& reports);

}  // namespace hnstune::cli
