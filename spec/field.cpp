#include "spec/field.hpp"

#include <fmt/ranges.h>

#include "core/text.hpp"

namespace hnstune::spec {

void Field::expected(const std::string& what, const std::string& hint) const {
  refuse("{}: expected {}, not {}{}", where(), what,
         excerpt(json_->is_string() ? json_->get<std::string>() : dump(*json_)), hint.empty() ? "." : hint);
}

std::vector<std::pair<std::string, Field>> Field::members() const {
  if (!json_->is_object()) expected("an object");
  std::vector<std::pair<std::string, Field>> all;
  for (const auto& [key, value] : json_->items()) all.emplace_back(key, Field(value, file_, path_ + "." + key));
  return all;
}

std::optional<Field> Field::find(const std::string& key, const std::string& alias) const {
  for (const auto& [name, member] : members()) {
    if (!member.json().is_null() && (lower(name) == lower(key) || (!alias.empty() && lower(name) == lower(alias))))
      return member;
  }
  return std::nullopt;
}

Field Field::at(const std::string& key, const std::string& alias) const {
  if (auto member = find(key, alias)) return *member;
  refuse("{}.{} is missing; add it.", where(), key);
}

std::vector<Field> Field::list(const std::string& key, const std::string& alias) const {
  const auto member = find(key, alias);
  return member ? member->elements() : std::vector<Field>{};
}

std::vector<Field> Field::elements() const {
  if (!json_->is_array()) return {*this};
  std::vector<Field> all;
  for (const Json& element : *json_) all.emplace_back(element, file_, fmt::format("{}[{}]", path_, all.size()));
  return all;
}

bool Field::flag(const std::string& key) const {
  const auto member = find(key);
  if (!member) return false;
  const std::string word = lower(trim(member->expression()));
  if (word != "true" && word != "false" && word != "1" && word != "0") member->expected("true or false");
  return word == "true" || word == "1";
}

std::string Field::text() const {
  if (!json_->is_string()) expected("a string");
  return *json_;
}

double Field::number() const {
  const auto value = json_->is_number()   ? json_->get<double>()
                     : json_->is_string() ? parse_number<double>(text())
                                          : std::nullopt;
  if (!value || !(*value >= 0 && *value < 1e18)) expected("a number from 0 to 10^18");
  return *value;
}

std::string Field::expression() const {
  if (json_->is_structured()) expected("a number or an expression");
  // An unsigned 64-bit value keeps its bits.
  if (json_->is_number_integer())
    return json_->get<int64_t>() == INT64_MIN ? "~0x7fffffffffffffff" : std::to_string(json_->get<int64_t>());
  return json_->is_string() ? text() : dump(*json_);
}

size_t Field::choice(const std::vector<std::string>& names) const {
  const auto plain = [](std::string_view name) {
    std::string word = lower(trim(name));
    std::erase(word, '_');
    return word;
  };
  for (size_t i = 0; i < names.size(); ++i) {
    if (plain(names[i]) == plain(text())) return i;
  }
  expected(fmt::format("one of {}", fmt::join(names, ", ")));
}

}  // namespace hnstune::spec
