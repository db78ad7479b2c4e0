// Which special units a device offers, found by trying each in a worker of its own.
#pragma once

#include "core/control.hpp"
#include "core/device_info.hpp"

namespace hnstune {

/// Adds those that the device's `units` lack. A compiler that aborts on one costs only that.
void try_units(Instance& device, const Control& control);
/// The bits a second of each unit that it offers. One that fails now is left out.
std::map<std::string, double> measure_units(const Instance& device, const Control& control);

}  // namespace hnstune
