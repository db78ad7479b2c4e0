#include "spec/document.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>
#include <tuple>

#include "core/expression.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace hnstune::spec {
namespace {

/// A value becomes a -D option, in which these cannot be quoted on every driver.
bool stays_text(const Value& value) {
  if (std::holds_alternative<int64_t>(value)) return true;
  if (const auto* real = std::get_if<double>(&value)) return std::isfinite(*real);
  const std::string text = std::holds_alternative<List>(value) ? "" : to_string(value);
  return !std::holds_alternative<List>(value) && text.size() <= 256 &&
         std::none_of(text.begin(), text.end(),
                      [](unsigned char c) { return c < ' ' || c == '"' || c == '\'' || c == '\\'; });
}

ValueList values_of(const Expression& expression) {
  if (const auto range = expression.progression()) return ValueList(*range);
  const Value result = expression.evaluate({});
  return std::holds_alternative<List>(result) ? *std::get<List>(result) : std::vector{result};
}

ValueList read_values(const Field& parameter) {
  const Field field = parameter.at("Values");
  ValueList values;
  if (field.json().is_string()) {
    values = located(field.where(), [&] { return values_of(Expression(field.text(), {})); });
  } else {
    std::vector<Value> listed;
    for (const Field& element : parameter.list("Values")) {
      if (element.json().is_structured() || element.json().is_null())
        element.expected("a number, a string or a boolean");
      listed.push_back(element.json().get<Value>());
    }
    values = std::move(listed);
  }
  if (!values.progression()) {
    if (!std::all_of(values.begin(), values.end(), stays_text))
      field.expected("finite numbers, or short strings without quotes, backslashes or control characters");
    std::vector<Value> distinct = values;
    std::set<Value> seen;
    std::erase_if(distinct, [&](const Value& value) { return !seen.insert(value).second; });
    distinct.shrink_to_fit();
    values = std::move(distinct);
  }
  if (values.empty() || values.size() > Space::max_values)
    field.expected(fmt::format("a list of 1 to {} values", Space::max_values));
  return values;
}

/// The value that a Default means: the same number, or the one that is written as its text.
std::optional<Value> find_default(const ValueList& values, const Json& wanted) {
  if (values.progression() && wanted.is_number_integer()) {
    const Value whole = wanted.get<int64_t>();
    return values.position(whole) ? std::optional(whole) : std::nullopt;
  }
  const auto found = std::find_if(values.begin(), values.end(), [&](const Value& value) {
    return Json(value) == wanted || (wanted.is_string() && wanted.get_ref<const std::string&>() == to_string(value));
  });
  return found != values.end() ? std::optional(*found) : std::nullopt;
}

void refuse_reserved(const std::string& name, const Field& field) {
  if (name == "ProblemSize" || !can_name_variable(name))
    refuse("{}: the name {} has a meaning of its own in expressions; choose another.", field.where(), name);
}

bool in_name(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// Whether what stands between these two pieces of an expression is indexed, iterated over or a list's function's.
bool used_as_list(std::string_view before, std::string_view after) {
  const auto follows = [&](std::string_view word) {
    return before.ends_with(word) &&
           (before.size() == word.size() || !in_name(before[before.size() - word.size() - 1]));
  };
  before = trim(before);
  after = trim(after);
  if (after.starts_with('[') || follows("in")) return true;
  if (!before.ends_with('(') || !after.starts_with(')')) return false;
  before = trim(before.substr(0, before.size() - 1));
  const auto takers = {"len", "sum", "prod", "min", "max", "list", "tuple", "set", "sorted", "any", "all"};
  return std::any_of(takers.begin(), takers.end(), follows) || trim(after.substr(1)).starts_with('[');
}

/// ProblemSize becomes the list of its axes. A single axis is a number, except where only a list makes sense.
Rule spell_problem_size(std::string_view text, const std::vector<Rule>& axes) {
  Rule spelt;
  for (size_t at = 0, end = 1; at < text.size() && spelt.size() <= Expression::max_length; at = end++) {
    if (text[at] == '"' || text[at] == '\'') end = std::min(text.find(text[at], end), text.size() - 1) + 1;
    while (in_name(text[at]) && end < text.size() && in_name(text[end])) ++end;
    const std::string_view token = text.substr(at, end - at);
    if (token != "ProblemSize" || axes.empty()) {
      spelt += token;
    } else if (axes.size() > 1 || used_as_list(text.substr(0, at), text.substr(end))) {
      spelt += fmt::format("[{}]", fmt::join(axes, ", "));
    } else {
      spelt += "(" + axes[0] + ")";
    }
  }
  return spelt;
}

/// What an error in a condition means. One term of an `and` leaves it to the whole, as an earlier term may guard it.
enum class OnError { refuse, pass };

Condition condition_of(const Expression& expression, const std::string& where, OnError on_error) {
  const auto holds = [=](std::span<const Value> values) {
    try {
      return is_true(expression.evaluate(values));
    } catch (const Error& error) {
      // Conditions are tested in no fixed order, so the one that guards a divisor may come later.
      if (std::string_view(error.what()) == "division by zero") return false;
      if (on_error == OnError::pass) return true;
      refuse("{}: {}.", where, error.what());
    }
  };
  return {expression.used(), holds,
          [=](std::span<const Interval> box) { return expression.bounds(box).may_be_true(); }};
}

}  // namespace

Shape read_shape(const Field& field) {
  Shape shape;
  for (const auto& [name, member] : field.members()) {
    if (!is_identifier(name) || member.number() < 1 || member.number() != std::floor(member.number()))
      member.expected("a positive whole number under a C name");
    refuse_reserved(name, member);
    shape[name] = static_cast<int64_t>(member.number());
  }
  return shape;
}

Document::Document(const std::filesystem::path& path) : path_(path) {
  const std::string text = read_file(path, max_spec_bytes);
  try {
    json_ = std::make_shared<const Json>(parse_untrusted(text));
  } catch (const std::exception& error) {
    std::string reason = error.what();
    reason.erase(0, reason.starts_with('[') ? reason.find(' ') + 1 : 0);
    const bool odd_bytes = std::erase_if(reason, [](unsigned char c) { return c > '~'; }) > 0;
    refuse("{} is not valid JSON: {}{}.", path.string(), reason,
           odd_bytes ? "; save it as UTF-8, with straight quotes" : "");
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
  refuse_reserved(name, field.at("Name"));
  if (const auto type = field.find("Type"))
    std::ignore = type->choice({"int", "uint", "float", "double", "bool", "string", "str"});
  const ValueList& values = parameters.emplace_back(Parameter{name, read_values(field)}).values;
  if (!values.progression()) listed_values_ += values.size();
  if (listed_values_ > max_listed_values) {
    refuse("{}: the parameters have over {} values that are not evenly spaced integers; list fewer, or use ranges.",
           field.at("Values").where(), max_listed_values);
  }
  defaults[name] = values[0];
  for (const Field& wanted : field.list("Default")) {
    const auto found = find_default(values, wanted.json());
    if (found) defaults[name] = *found;
    if (!found) warnings.push_back(wanted.where() + " is not among the values; the first value stands in.");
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
  all.reserve(parameters.size() + sizes.size());
  for (const Parameter& parameter : parameters) all.push_back(parameter.name);
  for (const auto& size : sizes) all.push_back(size.first);
  return all;
}

std::vector<Rule> Document::conditions() const {
  std::vector<Rule> rules;
  rules.reserve(conditions_.size());
  for (const auto& condition : conditions_) rules.push_back(condition.second);
  return rules;
}

Rule Document::rule(const Field& field, const std::vector<std::string>& more) const {
  Rule text = spell_problem_size(field.expression(), problem_size);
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
    const Expression whole = Expression(text, names()).with_constants(parameters.size(), size_values);
    // A term that reads fewer parameters can be tested sooner.
    for (const Expression& term : whole.terms()) {
      if (term.used() != whole.used()) space.conditions.push_back(condition_of(term, place, OnError::pass));
    }
    space.conditions.push_back(condition_of(whole, place, OnError::refuse));
  }
  return space;
}

}  // namespace hnstune::spec
