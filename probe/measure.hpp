// Measures what a device really does.
#pragma once

#include "probe/meter.hpp"

namespace hnstune {

/// Adds one suite's figures to those that are known. Throws if a microbenchmark's result is wrong. The special units
/// belong to the kernels, and are measured there.
void measure_suite(Session& session, Suite suite, Measured& measured);

// The suites, each in a file of its name.
void measure_memory(Meter& meter, Measured& measured);
void measure_peaks(Meter& meter, Measured& measured);
void measure_matrix(Meter& meter, Measured& measured);
void measure_popcounts(Meter& meter, Measured& measured);
void measure_access(Meter& meter, Measured& measured);
/// Its verdicts need the figures of the memory.
void measure_transfers(Meter& meter, Measured& measured);

/// A kernel of memory.cl.
cl::Kernel memory_kernel(Session& session, const std::string& name);
Program memory_program(const DeviceInfo& device);

}  // namespace hnstune
