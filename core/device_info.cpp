#include "core/device_info.hpp"

#include <algorithm>

#include "core/os/host.hpp"
#include "core/text.hpp"

namespace hnstune {
namespace {

/// "15.0.6", "v2.1" or "6.1.0-13-amd64", but no clock rate such as "2.40GHz".
bool is_version(std::string_view word) {
  const std::string lowered = lower(word);
  const auto digit_at = [&](size_t at) { return at < word.size() && word[at] >= '0' && word[at] <= '9'; };
  const size_t start = lowered[0] == 'v' ? 1 : 0;
  const size_t mark = lowered.find_first_not_of("0123456789", start);
  return digit_at(start) && mark != std::string::npos && lowered[mark] == '.' && digit_at(mark + 1) &&
         !lowered.ends_with("hz") && !lowered.ends_with("gb");
}

}  // namespace

std::string DeviceInfo::model() const { return digest(platform + '\n' + vendor + '\n' + name + '\n' + board); }

std::string DeviceInfo::lineage() const {
  std::string kept;
  for (const std::string* text : {&platform, &vendor, &name, &board}) {
    for (const std::string_view word : split(*text, " ,;()[]")) {
      if (!is_version(word)) kept.append(word) += ' ';
    }
    kept += '\n';
  }
  return kept;
}

std::optional<int64_t> DeviceInfo::property(const std::string& property_name) const {
  if (!properties || !properties->contains(property_name)) return std::nullopt;
  const Value& value = properties->at(property_name);
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? 1 : 0;
  return std::holds_alternative<int64_t>(value) ? std::optional(std::get<int64_t>(value)) : std::nullopt;
}

bool DeviceInfo::has(const std::string& extension) const {
  if (const auto unit = units.find(extension); unit != units.end()) return unit->second == "ok";
  return std::find(extensions.begin(), extensions.end(), extension) != extensions.end();
}

void DeviceInfo::adopt_units(const DeviceInfo& tried) {
  // Virtual machines give CPUs of different generations one name.
  if (tried.driver == driver && (!tried.has("vpopcnt") || os::cpu_has_vpopcnt())) units = tried.units;
}

int64_t DeviceInfo::streaming_bytes() const {
  const int64_t wanted = std::max(4 * cache_bytes, int64_t{type == "gpu" ? 768 : 128} << 20);
  return std::min({wanted, global_bytes / 3, max_allocation / 8 * 7});
}

std::string Instance::id() const {
  return digest(info.model() + '\n' + host + '\n' + (uuid.empty() ? std::to_string(ordinal) : uuid));
}

}  // namespace hnstune
