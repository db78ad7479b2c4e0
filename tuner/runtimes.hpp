// This host's devices, found by one worker for each runtime so that none can hide the others.
#pragma once

#include <functional>

#include "core/clock.hpp"
#include "core/device_info.hpp"
#include "core/files.hpp"

namespace hnstune {

struct Survey {
  std::vector<Snapshot> devices;      ///< usable ones first, GPUs first among them, then in a stable order
  std::vector<std::string> problems;  ///< a sentence for each runtime that crashed or hung
};

std::string host_name();
Survey survey_devices(Seconds deadline);

/// Makes timings on one device take turns, across databases and users, for as long as the descriptor lives.
/// Calls `waiting` if it has to wait.
Descriptor lock_device(const Instance& device, const std::function<void()>& waiting);

}  // namespace hnstune
