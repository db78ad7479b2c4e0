// Reads what an application names as its store: a database, an exported file or a folder of them.
#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/os/host.hpp"
#include "db/export.hpp"

namespace hnstune {
namespace {

constexpr size_t max_export_bytes = 1 << 28;

/// What the value of a key must be.
struct KeyKind {
  const char* description;
  bool (*fits)(const Json&);
};

bool is_any_text(const Json& value) { return value.is_string(); }
bool is_filled_text(const Json& value) { return value.is_string() && !value.get_ref<const std::string&>().empty(); }
bool is_whole(const Json& value) { return value.is_number_unsigned(); }
bool is_above_zero(const Json& value) { return is_whole(value) && value > 0; }

template <bool (*Fits)(const Json&)>
bool is_list_of(const Json& value) {
  return value.is_array() && std::all_of(value.begin(), value.end(), Fits);
}

template <bool (*Fits)(const Json&)>
bool is_object_of(const Json& value) {
  return value.is_object() && std::all_of(value.begin(), value.end(), Fits);
}

constexpr KeyKind a_text{"text", is_any_text};
constexpr KeyKind a_filled_text{"text that is not empty", is_filled_text};
constexpr KeyKind a_whole_number{"a whole number", is_whole};
constexpr KeyKind a_count{"a whole number above zero", is_above_zero};
constexpr KeyKind a_number{"a number", [](const Json& value) { return value.is_number(); }};
constexpr KeyKind a_flag{"true or false", [](const Json& value) { return value.is_boolean(); }};
constexpr KeyKind an_object{"an object", [](const Json& value) { return value.is_object(); }};
constexpr KeyKind a_list{"a list", [](const Json& value) { return value.is_array(); }};
constexpr KeyKind a_text_list{"a list of texts", is_list_of<is_filled_text>};
constexpr KeyKind an_object_of_rules{"an object of rules", is_object_of<is_filled_text>};
constexpr KeyKind an_object_of_sizes{"an object of whole numbers", is_object_of<is_whole>};
constexpr KeyKind a_rule_for_each_axis{
    "a list of one to three rules",
    [](const Json& value) { return is_list_of<is_filled_text>(value) && !value.empty() && value.size() <= 3; }};
constexpr KeyKind a_limit_for_each_axis{
    "a list of whole numbers", [](const Json& value) { return is_list_of<is_whole>(value) && !value.empty(); }};

void require_keys(const Json& object, const std::string& place, const KeyKind& kind,
                  std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    if (!object.contains(key)) refuse("{}{} is missing", place, key);
    if (!kind.fits(object[key])) refuse("{}{} is not {}", place, key, kind.description);
  }
}

// These three name only keys that every release has written. The JSON conversions leave a missing member at its
// default, which a lookup would pass on as tuned.

void check_exported_device(const Json& device, const std::string& place) {
  require_keys(device, place, a_text, {"name", "platform", "vendor", "board", "driver", "type"});
  require_keys(device, place, a_count, {"compute_units", "max_work_group"});
  require_keys(device, place, a_whole_number, {"local_bytes", "constant_bytes", "warp"});
  require_keys(device, place, a_limit_for_each_axis, {"max_work_items"});
  require_keys(device, place, a_flag, {"int64"});
  require_keys(device, place, a_text_list, {"extensions"});
}

void check_exported_plan(const Json& plan, const std::string& place) {
  require_keys(plan, place, an_object, {"config"});
  require_keys(plan, place, a_filled_text, {"entry", "local_bytes", "constant_bytes", "buffers"});
  require_keys(plan, place, a_text, {"options"});
  require_keys(plan, place, an_object_of_rules, {"size_defines"});
  // Only a pipeline, which has steps, is without sizes of its own.
  require_keys(plan, place, plan.value("steps", Json()).empty() ? a_rule_for_each_axis : a_text_list, {"global"});
  if (plan["global"].size() > 3) refuse("{}global has over three axes", place);
  require_keys(plan, place, a_text_list, {"local", "conditions", "extensions"});
  require_keys(plan, place, a_flag, {"needs_int64", "in_place"});
  if (plan["local"].size() > plan["global"].size()) refuse("{}local has more axes than global", place);
}

void check_exported_result(const Json& result, const std::string& place) {
  require_keys(result, place, a_filled_text, {"kernel", "hash", "model", "scenario"});
  require_keys(result, place, a_text, {"driver"});
  require_keys(result, place, an_object_of_sizes, {"size"});
  require_keys(result, place, an_object, {"config", "plan", "default_plan"});
  require_keys(result, place, a_number, {"seconds", "default_seconds", "finished"});
  require_keys(result, place, a_flag, {"weak_check", "revoked"});
  for (const char* plan : {"plan", "default_plan"}) check_exported_plan(result[plan], place + plan + ".");
}

/// Nothing for JSON of another kind. What is not JSON at all may be an export that was cut short, so it throws.
std::optional<Json> parse_export(const std::string& text) {
  if (text.empty()) refuse("it is empty");
  const bool may_be_ours = text.find(export_format) != std::string::npos || text.find("\"stale\"") != std::string::npos;
  if (!may_be_ours && Json::accept(text, true)) return std::nullopt;
  Json json = parse_untrusted(text);
  if (json.contains("format") && json["format"] == export_format) return json;
  if (json.contains("device") && json.contains("results") && json.contains("stale"))
    refuse("format is not \"{}\"", export_format);
  return std::nullopt;
}

void add_exported(const Json& json, std::vector<DeviceInfo>& devices, std::vector<Entry>& entries) {
  require_keys(json, "", a_count, {"version"});
  require_keys(json, "", an_object, {"device"});
  require_keys(json, "", a_list, {"results", "stale"});
  check_exported_device(json["device"], "device.");
  devices.push_back(json["device"]);
  for (const char* list : {"results", "stale"}) {
    size_t index = 0;
    for (const Json& item : json[list]) {
      check_exported_result(item, fmt::format("{}[{}].", list, index++));
      const auto result = std::make_shared<const Result>(item.get<Result>());
      entries.push_back({result->question, result->finished, "", true, result});
    }
  }
}

bool is_from_newer_release(const Json& json) {
  return json.contains("version") && is_whole(json["version"]) && json["version"] > export_version;
}

/// Those of this host's devices, which are the ones that an application will ask for. A fleet's others stay text.
void parse_local_winners(const Database& database, std::vector<Entry>& entries) {
  std::set<std::string> models;
  for (const Snapshot& snapshot : database.probe(os::host_name())) models.insert(snapshot.instance.info.model());
  for (Entry& entry : entries) {
    if (!models.contains(entry.question.model)) continue;
    try {
      entry.parsed = std::make_shared<const Result>(entry.result());
      entry.json = std::string();
    } catch (const Error&) {  // A damaged row is reported to the lookup that reaches it.
    }
  }
}

}  // namespace

Catalog read_exports(const std::filesystem::path& path) {
  const bool is_folder = std::filesystem::is_directory(path);
  std::set<std::filesystem::path> files;
  if (!is_folder) {
    files = {path};
  } else {
    for (const auto& file : std::filesystem::directory_iterator(path)) {
      if (file.path().extension() == ".json" && !file.is_directory()) files.insert(file);
    }
  }
  std::vector<DeviceInfo> devices;
  std::vector<Entry> entries;
  for (const auto& file : files) {
    const std::string text = read_file(file, max_export_bytes);
    std::optional<Json> json;
    try {
      json = parse_export(text);
      if (json && !is_from_newer_release(*json)) add_exported(*json, devices, entries);
    } catch (const std::exception& error) {
      refuse("{} is damaged ({}); export it again.", file.string(), error.what());
    }
    if (json && is_from_newer_release(*json))
      refuse("{} was written by a newer hnstune; upgrade the library.", file.string());
  }
  // An empty folder is that of an application that has not been tuned yet.
  if (devices.empty() && !files.empty()) {
    refuse("{} {}; write one with 'hnstune export --format json'.", path.string(),
           is_folder ? "holds no hnstune export" : "is not an hnstune export");
  }
  return {devices, std::move(entries)};
}

Catalog read_store(const std::filesystem::path& path) {
  if (std::filesystem::is_directory(path) || path.extension() == ".json") return read_exports(path);
  const Database database = Database::existing(path);
  std::vector<Entry> entries = database.entries({});
  parse_local_winners(database, entries);
  return {database.devices(), std::move(entries)};
}

}  // namespace hnstune
