#include "tuner/search/recording.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/json.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"

namespace hnstune {
namespace {

using Timings = std::vector<std::pair<Config, double>>;

double recorded_time(const Json& time) { return time.is_number() && time > 0 ? time.get<double>() : INFINITY; }

/// Lists become text, so that values can be ordered and compared.
Value recorded_value(const Json& value) {
  return value.is_primitive() && !value.is_null() ? value.get<Value>() : Value(value.dump());
}

Timings from_cache(const Json& file) {
  Timings timings;
  for (const Json& row : file.at("cache")) {
    Config config;
    for (const Json& name : file.at("tune_params_keys")) config[name] = recorded_value(row.at(name.get<std::string>()));
    timings.emplace_back(config, recorded_time(row.value("time", Json())));
  }
  return timings;
}

Timings from_t4(const Json& file) {
  Timings timings;
  const Json& rows = file.at("results");
  // The round trips of an export follow its resident trials, and have parameters of their own.
  const auto is_of_search = [&](const Json& row) {
    return row.value("scenario", Json()) == rows[0].value("scenario", Json());
  };
  Json clock;  // The latest. Times by another cannot be ranked with its.
  for (const Json& row : rows) {
    if (is_of_search(row) && row.at("invalidity") == "correct") clock = row.value("clock", Json());
  }
  for (const Json& row : rows) {
    for (const char* key : {"kernel", "size"}) {
      if (row.value(key, Json()) != rows[0].value(key, Json()))
        refuse("it mixes several searches; export one with --kernel and --size");
    }
    Config config;
    for (const auto& [name, value] : row.at("configuration").items()) config[name] = recorded_value(value);
    if (!is_of_search(row) || (row.at("invalidity") == "correct" && row.value("clock", Json()) != clock)) continue;
    Json time;
    const Json runs = row.at("times").value("runtimes", Json::array());
    const bool all_timed = std::all_of(runs.begin(), runs.end(), [](const Json& run) { return run.is_number(); });
    if (!runs.empty() && all_timed) time = median(runs.get<std::vector<double>>());
    for (const Json& measurement : row.value("measurements", Json::array())) {
      if (measurement.value("name", "") == "time") time = measurement.at("value");
    }
    timings.emplace_back(config, row.at("invalidity") == "correct" && all_timed ? recorded_time(time) : INFINITY);
  }
  return timings;
}

/// Python writes NaN, Infinity and -Infinity, which JSON lacks; they become null. And Kernel Tuner leaves the cache
/// of an interrupted run open, before its first entry or after its last.
std::string repaired(std::string_view text) {
  std::string json;
  json.reserve(text.size());
  int open_objects = 0;
  for (size_t at = 0, end = 1; at < text.size(); at = end++) {
    std::string_view piece = text.substr(at, 1);
    if (piece == "\"") {
      while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
      piece = text.substr(at, ++end - at);
    } else if (piece == "{" || piece == "}") {
      open_objects += piece == "{" ? 1 : -1;
    } else {
      for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
        if (word[0] != text[at] || !text.substr(at).starts_with(word)) continue;
        piece = "null";
        end = at + word.size();
      }
    }
    json += piece;
  }
  constexpr int around_entries = 2;  // The file's object and its cache.
  if (open_objects == around_entries) json.replace(json.find_last_not_of(", \t\r\n") + 1, json.size(), "}}");
  return json;
}

Timings read_timings(const std::filesystem::path& path) {
  const std::string text = repaired(read_file(path, size_t{1} << 30));
  try {
    const Json file = parse_untrusted(text);
    return file.contains("cache") ? from_cache(file) : from_t4(file);
  } catch (const std::exception& error) {
    refuse("{} cannot be read as a Kernel Tuner cache or a T4 file: {}.", path.string(), error.what());
  }
}

}  // namespace

Recording::Recording(const std::filesystem::path& path) {
  const Timings timings = read_timings(path);
  std::map<std::string, std::set<Value>> values;
  for (const auto& [config, time] : timings) {
    for (const auto& [name, value] : config) values[name].insert(value);
  }
  for (const auto& [name, seen] : values) {
    if (seen.size() > Space::max_values) refuse("{} has over {} values of {}.", path.string(), Space::max_values, name);
    space_.parameters.push_back({name, ValueList(seen.begin(), seen.end())});
  }
  for (const auto& [config, time] : timings) {
    const auto point = space_.point(config);
    if (!point) refuse("The configurations in {} do not all have the same parameters.", path.string());
    (*times_)[*point] = time;
  }
  if (!std::isfinite(optimum())) fail(Status::no_result, "{} holds no configuration that ran.", path.string());
  // One condition for each prefix of the parameters lets the enumeration prune.
  for (size_t length = 1; length <= values.size(); ++length) {
    std::vector<size_t> uses(length);
    std::iota(uses.begin(), uses.end(), 0);
    space_.conditions.push_back(
        {uses, [length, times = times_, parameters = space_.parameters](std::span<const Value> given) {
           Point prefix(length);
           for (size_t p = 0; p < length; ++p) {
             const ValueList& known = parameters[p].values;
             prefix[p] = static_cast<uint16_t>(std::lower_bound(known.begin(), known.end(), given[p]) - known.begin());
           }
           const auto next = times->lower_bound(prefix);
           return next != times->end() && std::equal(prefix.begin(), prefix.end(), next->first.begin());
         }});
  }
}

std::vector<std::pair<Config, double>> Recording::timings() const {
  Timings all;
  for (const auto& [point, time] : *times_) all.emplace_back(space_.config(point), time);
  return all;
}

double Recording::optimum() const {
  double least = INFINITY;
  for (const auto& [point, time] : *times_) least = std::min(least, time);
  return least;
}

Trial Recording::evaluate(const Request& request) {
  const double time = times_->at(space_.point(request.config).value());
  return std::isfinite(time) ? Trial{request.config, Outcome::ok, {time}}
                             : Trial{request.config, Outcome::launch_failed};
}

}  // namespace hnstune
