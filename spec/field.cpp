#include "spec/field.hpp"

#include <fmt/ranges.h>

#include "core/text.hpp"

namespace hnstune::spec {
namespace {

/// The keys that are read, by the key of the object that holds them. Objects that are not listed are read whole.
const std::map<std::string, std::string> used_keys{
    {"", "configurationspace kernelspecification budget search $schema"},
    {"configurationspace", "tuningparameters conditions constraints"},
    {"tuningparameters", "name type values default"},
    {"conditions", "expression parameters"},
    {"budget", "type budgetvalue"},
    {"search", "name"},
    {"kernelspecification",
     "name language kernelname kernelfile compileroptions globalsize localsize gridsize blocksize globalsizetype "
     "problemsize "
     "griddivx griddivy griddivz arguments referencearguments sizes checksizes defines referencekernel operations unit "
     "bytes "
     "bufferflags"},
    {"arguments",
     "name type size length typesize filltype fillvalue value datasource randomseed accesstype memorytype output"},
    {"globalsize", "x y z"},
    {"localsize", "x y z"},
    {"gridsize", "x y z"},
    {"blocksize", "x y z"},
    {"referencearguments",
     "name targetname filltype fillvalue datasource randomseed validationmethod validationthreshold"},
    {"referencekernel",
     "kernelname kernelfile globalsize localsize gridsize blocksize globalsizetype griddivx griddivy griddivz "
     "validationmethod validationthreshold"}};

void collect_ignored(const Field& object, const std::string& kind, std::vector<std::string>& sentences) {
  if (!used_keys.contains(kind) || !object.json().is_object()) return;
  for (const auto& [key, member] : object.members()) {
    if ((' ' + used_keys.at(kind) + ' ').find(' ' + lower(key) + ' ') == std::string::npos) {
      sentences.push_back(member.where() + " is ignored.");
      continue;
    }
    for (const Field& element : object.list(key)) collect_ignored(element, lower(key), sentences);
  }
}

}  // namespace

void Field::expected(const std::string& what) const {
  refuse("{}: expected {}, not {}.", where(), what,
         excerpt(json_->is_string() ? json_->get<std::string>() : dump(*json_)));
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
  if (!member) return {};
  if (!member->json().is_array()) return {*member};
  std::vector<Field> elements;
  for (const Json& element : member->json())
    elements.emplace_back(element, file_, fmt::format("{}[{}]", member->path_, elements.size()));
  return elements;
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
  for (size_t i = 0; i < names.size(); ++i) {
    if (lower(names[i]) == lower(trim(text()))) return i;
  }
  expected(fmt::format("one of {}", fmt::join(names, ", ")));
}

std::vector<std::string> ignored_keys(const Field& root) {
  std::vector<std::string> sentences;
  collect_ignored(root, "", sentences);
  return sentences;
}

}  // namespace hnstune::spec
