// The report: one page with no scripts and nothing to fetch.
#pragma once

#include "api/lookup.hpp"

namespace hnstune::cli {

/// Shows the first sixteen devices, and names the others.
std::string report_page(const Database& database, const std::vector<DeviceInfo>& devices,
                        const std::function<KernelRef(const Result&)>& kernel_of);

}  // namespace hnstune::cli
