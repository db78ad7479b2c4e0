// A quick test of a large output, on the host or on the device. It never passes what the full check would fail; where
// it fails, the full check decides, and says why.
#pragma once

#include "opencl/part.hpp"
#include "opencl/session.hpp"

namespace hnstune {

/// `got` must be as long as the expected bytes.
bool meets_on_host(std::span<const std::byte> got, const Expectation& expectation);
/// `expected` holds the expectation's bytes. False too if the device cannot make the test.
bool meets_on_device(Session& session, const cl::Memory& got, const cl::Memory& expected,
                     const Expectation& expectation);

}  // namespace hnstune
