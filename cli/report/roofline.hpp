// The roofline: results by their operations a byte and a second, under the ceilings of their device.
#pragma once

#include "cli/report/contents.hpp"

namespace hnstune::cli {

/// A current result that was held against a ceiling, with its data on the device.
bool is_on_roofline(const Searched& searched);
/// Those are numbered from 1 in their order. Nothing without any.
std::string roofline(const DeviceReport& report);

}  // namespace hnstune::cli
