// A sweep of sizes as a table, and as JSON.
#pragma once

#include "api/sweep.hpp"
#include "core/json.hpp"

namespace hnstune::cli {

std::string sweep_text(const Sweep& sweep, const std::string& kernel, const DeviceInfo& device);
Json sweep_json(const Sweep& sweep, const std::string& kernel, const DeviceInfo& device);

}  // namespace hnstune::cli
