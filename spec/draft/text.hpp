// Writes specs as a person would.
#pragma once

#include "spec/layout.hpp"

namespace hnstune::spec {

using Line = nlohmann::ordered_json;

/// On one line, with room to breathe.
std::string spaced(const Line& value);
/// With a line for each key of its sections, and for each object in their lists.
std::string spec_text(const Line& spec);
/// Of a scalar or vector type, as a Type.
std::string type_name(const Layout& layout);

}  // namespace hnstune::spec
