#include "probe/queries.hpp"

#include <fmt/ranges.h>

#include <cstring>

#include "core/text.hpp"
#include "probe/query_table.hpp"

namespace hnstune {
namespace {

/// Little-endian, and tolerant of drivers that answer with a narrower type than the standard's.
int64_t integer_at(const std::string& bytes, size_t at, size_t width) {
  int64_t value = 0;
  std::memcpy(&value, bytes.data() + at, std::min(width, bytes.size() - at));
  return value;
}

Value decode_property(const std::string& bytes, QueryType type) {
  std::vector<Value> items;
  switch (type) {
    case QueryType::text: return std::string(trim(bytes.substr(0, bytes.find('\0'))));
    case QueryType::flag: return integer_at(bytes, 0, 4) != 0;
    case QueryType::u32: return integer_at(bytes, 0, 4);
    case QueryType::u64: return integer_at(bytes, 0, 8);
    case QueryType::size: return integer_at(bytes, 0, sizeof(size_t));
    case QueryType::uuid: return fmt::format("{:02x}", fmt::join(std::vector<uint8_t>(bytes.begin(), bytes.end()), ""));
    case QueryType::sizes:
      for (size_t at = 0; at < bytes.size(); at += sizeof(size_t))
        items.emplace_back(integer_at(bytes, at, sizeof(size_t)));
      break;
    case QueryType::versions:  // cl_name_version: a number, then a name of 64 bytes
      for (size_t at = 0; at + 68 <= bytes.size(); at += 68) {
        items.emplace_back(fmt::format("{}:{:#x}", bytes.substr(at + 4, 64).c_str(), integer_at(bytes, at, 4)));
      }
      break;
  }
  return make_list(std::move(items));
}

}  // namespace

int version_in(const std::string& text) {
  const size_t at = text.find_first_of("0123456789");
  return at == std::string::npos || at + 2 >= text.size() ? 0 : 100 * (text[at] - '0') + 10 * (text[at + 2] - '0');
}

void query_properties(cl_platform_id platform, cl_device_id device, Snapshot& snapshot) {
  const auto known = [&](const std::string& name) {
    return snapshot.properties.contains(name) ? text(snapshot.properties, name) : "";
  };
  for (const QueryGroup& group : query_table()) {
    for (const PropertyQuery& query : group.queries) {
      const bool of_platform = std::string_view(query.name).starts_with("CL_PLATFORM_");
      const std::string owner = of_platform ? "CL_PLATFORM_" : "CL_DEVICE_";
      if (group.version > std::max(100, version_in(known(owner + "VERSION")))) continue;
      if (*group.extension != 0 &&
          (known(owner + "EXTENSIONS") + ' ').find(std::string(group.extension) + ' ') == std::string::npos)
        continue;
      const auto ask = [&](size_t size, void* value, size_t* needed) {
        return of_platform ? clGetPlatformInfo(platform, query.id, size, value, needed)
                           : clGetDeviceInfo(device, query.id, size, value, needed);
      };
      size_t size = 0;
      cl_int status = ask(0, nullptr, &size);
      std::string bytes(status == CL_SUCCESS ? size : 0, '\0');
      if (!bytes.empty()) status = ask(size, bytes.data(), nullptr);
      if (status == CL_SUCCESS) {
        snapshot.properties[query.name] = decode_property(bytes, query.type);
      } else {
        snapshot.failed_queries[query.name] = error_name(status);
      }
    }
  }
}

}  // namespace hnstune
