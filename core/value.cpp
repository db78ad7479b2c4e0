#include "core/value.hpp"

#include <fmt/ranges.h>

namespace hnstune {

Value make_list(std::vector<Value> items) { return std::make_shared<const std::vector<Value>>(std::move(items)); }

std::string to_string(const Value& value) {
  if (const auto* whole = std::get_if<int64_t>(&value)) return std::to_string(*whole);
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* words = std::get_if<std::string>(&value)) return *words;
  if (const auto* real = std::get_if<double>(&value)) {
    const std::string digits = fmt::format("{}", *real);
    return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
  }
  std::vector<std::string> items;
  for (const Value& item : *std::get<List>(value)) items.push_back(to_string(item));
  return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string to_string(const Config& config) {
  std::string line;
  for (const auto& [name, value] : config) line += (line.empty() ? "" : " ") + name + "=" + to_string(value);
  return line;
}

int64_t number(const Config& config, const std::string& name) { return std::get<int64_t>(config.at(name)); }

const std::string& text(const Config& config, const std::string& name) {
  return std::get<std::string>(config.at(name));
}

Config with(Config base, const Config& changes) {
  for (const auto& [name, value] : changes) base[name] = value;
  return base;
}

}  // namespace hnstune
