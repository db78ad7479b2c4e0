// The export formats by name, for `export` and `serve`.
#pragma once

#include "api/lookup.hpp"
#include "db/export.hpp"

namespace hnstune::cli {

struct Exported {
  std::string file_name;
  std::function<void(const TextSink&)> write;
};

/// `format` is json, header or flags.
Exported render_export(const std::string& format, const DeviceResults& results);

/// The current winners of `results_for_export` without their plans, which would take most of a T4 export's memory.
std::vector<T4Search> current_searches(const Catalog& catalog, const DeviceInfo& device,
                                       const std::function<KernelRef(const Result&)>& kernel_of,
                                       const std::function<bool(const Result&)>& is_wanted);
/// Reads `database` when it is written.
Exported render_t4(const Database& database, const DeviceInfo& device, std::vector<T4Search> searches);

}  // namespace hnstune::cli
