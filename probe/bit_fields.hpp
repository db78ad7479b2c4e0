// The names behind the numbers of a device's bit fields and enumerations.
#pragma once

#include "core/device_info.hpp"

namespace hnstune {

/// For each such property, the names of its set bits or of its values. What has no name is given in hexadecimal.
std::map<std::string, std::vector<std::string>> decode_bit_fields(const Properties& properties);

}  // namespace hnstune
