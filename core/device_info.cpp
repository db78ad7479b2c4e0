#include "core/device_info.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace hnstune {

std::string DeviceInfo::model() const { return digest(platform + '\n' + vendor + '\n' + name + '\n' + board); }

bool DeviceInfo::has(const std::string& extension) const {
  return std::find(extensions.begin(), extensions.end(), extension) != extensions.end();
}

int64_t DeviceInfo::streaming_bytes() const {
  const int64_t wanted = std::max(4 * cache_bytes, int64_t{type == "gpu" ? 768 : 128} << 20);
  return std::min({wanted, global_bytes / 3, max_allocation / 8 * 7});
}

std::string Instance::id() const {
  return digest(info.model() + '\n' + host + '\n' + (uuid.empty() ? std::to_string(ordinal) : uuid));
}

}  // namespace hnstune
