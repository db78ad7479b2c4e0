// Checks and times a device's stored winners again.
#pragma once

#include "api/remote_device.hpp"
#include "api/selection.hpp"

namespace hnstune {

struct VerifyOptions {
  Selection selection;
  double tolerance = 0.25;  ///< how much longer a run may take before it is slow
  Seconds timeout = remote::Deadlines{}.run;
};

struct Verification {
  std::string status;  ///< ok, slow, wrong or stale
  std::string detail;
  double seconds = 0;  ///< zero where it was not timed
};

/// A winner that gives a wrong answer is withdrawn.
void verify(const Instance& instance, const Database& database, const VerifyOptions& options, const Control& control,
            const std::function<void(const Result& stored, const Verification&)>& report);

}  // namespace hnstune
