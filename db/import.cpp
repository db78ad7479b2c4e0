// Reads exported files back.
#include <set>

#include "core/error.hpp"
#include "core/files.hpp"
#include "db/export.hpp"

namespace hnstune {

Catalog read_exports(const std::filesystem::path& path) {
  std::set<std::filesystem::path> files;
  if (!std::filesystem::is_directory(path)) {
    files = {path};
  } else {
    for (const auto& file : std::filesystem::directory_iterator(path)) {
      if (file.path().extension() == ".json") files.insert(file);
    }
  }
  std::vector<DeviceInfo> devices;
  std::vector<Entry> entries;
  for (const auto& file : files) {
    try {
      const Json json = Json::parse(read_file(file, 1 << 28));
      if (!json.contains("format") || json["format"] != export_format) continue;
      if (json.at("version") > export_version)
        refuse("{} was written by a newer hnstune; upgrade the library.", file.string());
      devices.push_back(json.at("device"));
      for (const char* list : {"results", "stale"}) {
        for (const Json& item : json.at(list)) {
          const Result result = item;
          entries.push_back({result.question, result.finished, dump(item)});
        }
      }
    } catch (const Json::exception& error) {
      refuse("{} is damaged ({}); export it again.", file.string(), error.what());
    }
  }
  return {devices, std::move(entries)};
}

}  // namespace hnstune
