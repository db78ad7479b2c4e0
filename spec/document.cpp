#include "spec/document.hpp"

#include <regex>
#include <set>

#include "core/expression.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace hnstune::spec {
namespace {

/// A value becomes a -D option, in which these cannot be quoted on every driver.
bool stays_text(const Value& value) {
  const std::string text = to_string(value);
  return !std::holds_alternative<List>(value) && text.size() <= 256 &&
         std::none_of(text.begin(), text.end(),
                      [](unsigned char c) { return c < ' ' || c == '"' || c == '\'' || c == '\\'; });
}

std::vector<Value> read_values(const Field& parameter) {
  const Field field = parameter.at("Values");
  std::vector<Value> values;
  if (field.json().is_string()) {
    const Value list = located(field.where(), [&] { return Expression(field.text(), {}).evaluate({}); });
    values = std::holds_alternative<List>(list) ? *std::get<List>(list) : std::vector{list};
  } else {
    for (const Field& element : parameter.list("Values")) {
      if (element.json().is_structured() || element.json().is_null())
        element.expected("a number, a string or a boolean");
      values.push_back(element.json().get<Value>());
    }
  }
  std::set<Value> seen;
  std::erase_if(values, [&](const Value& value) { return !seen.insert(value).second; });
  if (values.empty() || values.size() > Space::max_values)
    field.expected(fmt::format("a list of 1 to {} values", Space::max_values));
  if (!std::all_of(values.begin(), values.end(), stays_text))
    field.expected("numbers, or short strings without quotes, backslashes or control characters");
  return values;
}

}  // namespace

Shape read_shape(const Field& field) {
  Shape shape;
  for (const auto& [name, member] : field.members()) {
    if (!is_identifier(name) || member.number() < 1 || member.number() != std::floor(member.number()))
      member.expected("a positive whole number under a C name");
    shape[name] = static_cast<int64_t>(member.number());
  }
  return shape;
}

Document::Document(const std::filesystem::path& path) : path_(path) {
  const std::string text = read_file(path, max_spec_bytes);
  try {
    json_ = std::make_shared<const Json>(parse_untrusted(text));
  } catch (const std::exception& error) {
    const std::string_view reason = error.what();
    refuse("{} is not valid JSON: {}.", path.string(),
           reason.substr(reason.find("] ") == std::string_view::npos ? 0 : reason.find("] ") + 2));
  }
  const Field space = root().at("ConfigurationSpace");
  warnings = ignored_keys(root());
  const auto listed = space.list("TuningParameters");
  if (listed.empty() || listed.size() > max_parameters)
    space.at("TuningParameters").expected(fmt::format("1 to {} parameters", max_parameters));
  for (const Field& parameter : listed) read_parameter(parameter);
  read_sizes();
  for (const Field& condition : space.list("Conditions", "constraints")) {
    const Field field = condition.json().is_string() ? condition : condition.at("Expression");
    const Rule& added = conditions_.emplace_back(field.where(), rule(field)).second;
    const std::vector<size_t> used = Expression(added, names()).used();
    if (!used.empty() && used.back() >= parameters.size()) size_conditions.push_back(added);
  }
}

void Document::read_parameter(const Field& field) {
  const std::string name = field.at("Name").text();
  if (!is_identifier(name) || defaults.contains(name))
    field.at("Name").expected("a C name that no other parameter has");
  if (const auto type = field.find("Type"))
    std::ignore = type->choice({"int", "uint", "float", "double", "bool", "string", "str"});
  const std::vector<Value>& values = parameters.emplace_back(Parameter{name, read_values(field)}).values;
  defaults[name] = values[0];
  for (const Field& wanted : field.list("Default")) {
    const auto found = std::find_if(values.begin(), values.end(), [&](const Value& v) {
      return Json(v) == wanted.json() || wanted.json() == to_string(v);
    });
    if (found != values.end()) defaults[name] = *found;
    if (found == values.end())
      warnings.push_back(wanted.where() + " is not among the values; the first value stands in.");
  }
}

void Document::read_sizes() {
  if (!root().find("KernelSpecification")) return;
  const auto named = kernel().find("Sizes");
  if (named) sizes = read_shape(*named);
  const auto axes = kernel().list("ProblemSize");
  if (axes.size() > 3) axes[3].expected("at most three sizes");
  for (const Field& axis : axes) {
    // Plain numbers get names, so that --size can change them.
    const std::string name = axes.size() == 1 ? "n" : std::string(1, "xyz"[problem_size.size()]);
    const bool gets_name = !named && axis.json().is_number_integer() && axis.json() > 0 && !defaults.contains(name);
    if (gets_name) sizes[name] = axis.json();
    problem_size.push_back(gets_name ? name : rule(axis));
  }
  for (const auto& size : sizes) {
    if (defaults.contains(size.first)) named->expected("names that no parameter has");
  }
}

std::vector<std::string> Document::names() const {
  std::vector<std::string> all;
  for (const Parameter& parameter : parameters) all.push_back(parameter.name);
  for (const auto& size : sizes) all.push_back(size.first);
  return all;
}

Rule Document::rule(const Field& field, const std::vector<std::string>& more) const {
  Rule text = field.expression();
  if (!problem_size.empty())
    text =
        std::regex_replace(text, std::regex(R"(\bProblemSize\b)"), fmt::format("[{}]", fmt::join(problem_size, ", ")));
  std::vector<std::string> known = names();
  known.insert(known.end(), more.begin(), more.end());
  located(field.where(), [&] { return Expression(text, known); });
  return text;
}

Shape Document::shape(const Shape& asked) const {
  Shape complete = overlay(sizes, asked);
  if (complete.size() != sizes.size() || (sizes.empty() && !asked.empty())) {
    refuse("The size {} does not fit {}, whose Sizes are {}.", to_string(asked), path_.string(),
           sizes.empty() ? "not given" : to_string(sizes));
  }
  return complete;
}

Space Document::space(const Shape& shape) const {
  Space space{parameters, {}};
  std::vector<Value> size_values;
  for (const auto& size : shape) size_values.emplace_back(size.second);
  for (const auto& [place, text] : conditions_) {
    const Expression expression(text, names());
    std::vector<size_t> uses = expression.used();
    const bool reads_sizes = std::erase_if(uses, [&](size_t slot) { return slot >= parameters.size(); }) > 0;
    space.conditions.push_back(
        {uses, [expression, reads_sizes, size_values, where = place](std::span<const Value> values) {
           std::vector<Value> all;
           if (reads_sizes) {
             all.assign(values.begin(), values.end());
             all.insert(all.end(), size_values.begin(), size_values.end());
           }
           try {
             return is_true(expression.evaluate(reads_sizes ? all : values));
           } catch (const Error& error) {
             // Conditions are tested in no fixed order, so the one that guards a divisor may come later.
             if (std::string_view(error.what()) == "division by zero") return false;
             refuse("{}: {}.", where, error.what());
           }
         }});
  }
  return space;
}

}  // namespace hnstune::spec
