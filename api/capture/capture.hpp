// Runs a program with the capture layer in it, and makes specs of its costliest launches.
#pragma once

#include "api/capture/specs.hpp"
#include "core/os/signals.hpp"

namespace hnstune {

struct CaptureOptions {
  std::string out;
  std::vector<std::string> command;
  std::vector<std::string> kernels;  ///< empty for the `top` costliest
  size_t top = 10, per_kernel = 4;
  uint64_t skip = 0;  ///< of each kernel's first launches
  uint64_t max_launch_bytes = uint64_t{1} << 30, max_total_bytes = uint64_t{8} << 30;
  std::string loader;
};

struct CapturedKernel {
  std::string name;  ///< empty for all that are past the limit on names
  uint64_t launches = 0, timed = 0;
  double seconds = 0;                  ///< on the device; an estimate unless all were timed
  std::vector<CapturedLaunch> chosen;  ///< in the order in which they were first seen
};

struct Captured {
  os::Exit exit;
  std::string stood_in_for;             ///< the loader; empty if it took the layer itself
  std::vector<CapturedKernel> kernels;  ///< the costliest first
  std::vector<std::string> notes;       ///< sentences on what was not seen
};

/// Throws only before the program starts. After it, a stop leaves the remaining specs as drafts.
Captured capture_program(const Workspace& workspace, const CaptureOptions& options);

}  // namespace hnstune
