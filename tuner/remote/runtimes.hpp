// This host's devices, found by one worker for each runtime so that none can hide the others.
#pragma once

#include "core/clock.hpp"
#include "core/control.hpp"
#include "core/device_info.hpp"

namespace hnstune::remote {

/// Usable ones first, GPUs first among them, then in a stable order. Warns of each runtime that crashes or hangs.
HostSurvey survey_devices(Seconds deadline, const Control& control);

}  // namespace hnstune::remote
