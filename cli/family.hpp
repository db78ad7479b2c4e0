// How the winners of a family fare at each other's sizes, in text and in JSON.
#pragma once

#include "core/json.hpp"

namespace hnstune::cli {

/// How few configurations serve all its sizes.
std::string family_line(const std::vector<Result>& family);
std::string family_text(const std::vector<Result>& family, const DeviceInfo& device);
Json family_json(const std::vector<Result>& family, const DeviceInfo& device);

}  // namespace hnstune::cli
