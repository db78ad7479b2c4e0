// One device's winners as text. The same results always give the same bytes.
#pragma once

#include "core/json_list.hpp"
#include "db/catalog.hpp"

namespace hnstune {

constexpr const char* export_format = "hnstune-config";
constexpr int export_version = 1;

struct DeviceResults {
  DeviceInfo device;
  std::vector<Result> current;
  std::vector<Result> other_drivers;
};

/// A result with its device's name and its plan worked out for `shape`.
Json result_json(const Result& result, const std::string& device, const Shape& shape);
Json answer_json(const Answer& answer, const DeviceInfo& asking);

/// A string literal that holds no trigraph, and neither starts nor ends a comment.
std::string c_string(const std::string& text);
/// Safe in any file system, and different for different models of one name.
std::string file_stem(const DeviceInfo& device);
std::string export_json(const DeviceResults& results);
std::string export_header(const DeviceResults& results);
std::string export_flags(const DeviceResults& results);

/// What the T4 format tells of a winner, besides the trials behind it.
struct T4Search {
  Question question;
  bool weak_check = false;
};
void export_t4(const Database& database, const DeviceInfo& device, const std::vector<T4Search>& searches,
               const TextSink& sink);

/// Reads an exported JSON file, or all of them in a folder.
Catalog read_exports(const std::filesystem::path& path);
/// The same, or a database. Refuses whatever is neither, or is empty or damaged.
Catalog read_store(const std::filesystem::path& path);

}  // namespace hnstune
