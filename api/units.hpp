// Which special units a device offers, found by trying each in a worker of its own.
#pragma once

#include "core/control.hpp"
#include "core/device_info.hpp"
#include "core/measured.hpp"

namespace hnstune {

/// Adds those that the device's `units` lack. A compiler that aborts on one costs only that.
void try_units(Instance& device, const Control& control);
/// Adds the rate of each unit that it offers.
void measure_units(const Instance& device, Measured& measured, const Control& control);

}  // namespace hnstune
