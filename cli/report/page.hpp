// The report: one page with no scripts and nothing to fetch.
#pragma once

#include "cli/report/contents.hpp"

namespace hnstune::cli {

/// Shows the first sixteen devices, and names the others.
std::string report_page(const Database& database, const std::vector<DeviceInfo>& devices, const KernelOf& kernel_of);

}  // namespace hnstune::cli
