// Turns what the engine throws into a status of the C API, and a sentence for hnstune_error.
#pragma once

#include <hnstune/hnstune.h>

#include <functional>
#include <stdexcept>

#include "core/device_info.hpp"

namespace hnstune {

/// Stands for HNSTUNE_OTHER_SOURCE.
class OtherSource : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

hnstune_status guarded(const std::function<void()>& body) noexcept;
/// Asks the application's own driver. Throws for a device that cannot be tuned.
Instance describe_usable(cl_device_id device);

}  // namespace hnstune
