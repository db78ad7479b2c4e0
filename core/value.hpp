// Values of parameters, device properties and expressions, and the configuration that names them.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace hnstune {

struct Value;
using List = std::shared_ptr<const std::vector<Value>>;

struct Value : std::variant<int64_t, bool, double, std::string, List> {
  using variant::variant;
};

using Config = std::map<std::string, Value>;

Value make_list(std::vector<Value> items);
std::string to_string(const Value& value);
/// "a=1 b=long4"
std::string to_string(const Config& config);

int64_t number(const Config& config, const std::string& name);
const std::string& text(const Config& config, const std::string& name);
/// `base`, with the values of `changes` in place of its own.
Config with(Config base, const Config& changes);

}  // namespace hnstune
