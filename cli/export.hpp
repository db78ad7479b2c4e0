// The export formats by name, for `export` and `serve`.
#pragma once

#include "db/export.hpp"

namespace hnstune::cli {

struct Exported {
  std::string file_name, text;
};

/// `format` is json, header, flags or t4.
Exported render_export(const std::string& format, const DeviceResults& results, const Database& database);

}  // namespace hnstune::cli
