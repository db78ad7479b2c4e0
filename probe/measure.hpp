// Measures what a device really does.
#pragma once

#include "opencl/session.hpp"

namespace hnstune {

/// Throws if a microbenchmark's result is wrong.
Measured measure_device(Session& session);
/// The transfer part of it, with `size` bytes. `memory_rate` is the device's own bandwidth.
std::map<std::string, TransferRates> measure_transfers(Session& session, size_t size, double memory_rate);

}  // namespace hnstune
