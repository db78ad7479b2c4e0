// A device's measurements in words, for the terminal and the report.
#pragma once

#include "cli/present.hpp"
#include "core/measured.hpp"

namespace hnstune::cli {

/// Only what has been measured, each figure with its spread.
Facts measured_facts(const DeviceInfo& device, const Measured& measured);

}  // namespace hnstune::cli
