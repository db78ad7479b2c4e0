#include "spec/document.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "core/expression.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "probe/query_table.hpp"
#include "spec/keys.hpp"
#include "spec/words.hpp"

namespace hnstune::spec {
namespace {

ValueList values_of(const Expression& expression) {
  if (const auto range = expression.progression()) return ValueList(*range);
  const Value result = expression.evaluate({});
  return std::holds_alternative<List>(result) ? *std::get<List>(result) : std::vector{result};
}

/// `spelt` is the expression, if the values are one.
ValueList read_value_list(const Field& field, const Rule& spelt) {
  ValueList values;
  if (field.json().is_string()) {
    values = located(field.where(), [&] { return values_of(Expression(spelt, {})); });
  } else {
    std::vector<Value> listed;
    for (const Field& element : field.elements()) {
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
  if (!can_name_parameter(name))
    refuse("{}: the name {} has a meaning of its own in expressions; choose another.", field.where(), name);
}

/// The numeric ones.
std::vector<std::string> property_names() {
  std::vector<std::string> names;
  for (const QueryGroup& group : query_table()) {
    for (const PropertyQuery& query : group.queries) {
      using enum QueryType;
      if (query.type == flag || query.type == u32 || query.type == u64 || query.type == size)
        names.emplace_back(query.name);
    }
  }
  return names;
}

/// All its values, as an expression.
Rule list_of(const Parameter& parameter) {
  const auto range = parameter.values.progression();
  return range ? fmt::format("range({}, {}, {})", range->first, range->at(range->size), range->step)
               : dump(std::vector<Value>(parameter.values));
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

bool stays_text(const Value& value) {
  if (std::holds_alternative<int64_t>(value)) return true;
  if (const auto* real = std::get_if<double>(&value)) return std::isfinite(*real);
  const std::string text = std::holds_alternative<List>(value) ? "" : to_string(value);
  return !std::holds_alternative<List>(value) && text.size() <= 256 &&
         std::none_of(text.begin(), text.end(),
                      [](unsigned char c) { return c < ' ' || c == '"' || c == '\'' || c == '\\'; });
}

bool can_name_parameter(const std::string& name) { return name != "ProblemSize" && can_name_variable(name); }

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

Document::Document(const std::filesystem::path& path, const DeviceInfo* device) : path_(path) {
  if (device != nullptr) device_ = *device;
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
  warnings = ignored_keys(root());
  std::ranges::copy(repeated_keys(text, root().where()), std::back_inserter(warnings));
  with_hints(warnings, [&] { read_space(); });
}

void Document::read_space() {
  const Field space = root().at("ConfigurationSpace");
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
  const Field listed = field.at("Values");
  Rule spelt = listed.json().is_string() ? spell(listed) : "";
  const bool awaits_device = !device_ && !spelt.empty() && spelt != listed.text();
  if (awaits_device) located(listed.where(), [&] { return Expression(std::exchange(spelt, "[1]"), {}); });
  const ValueList& values = parameters.emplace_back(Parameter{name, read_value_list(listed, spelt)}).values;
  if (!values.progression()) listed_values_ += values.size();
  if (listed_values_ > max_listed_values) {
    refuse("{}: the parameters have over {} values that are not evenly spaced integers; list fewer, or use ranges.",
           field.at("Values").where(), max_listed_values);
  }
  defaults[name] = values[0];
  for (const Field& wanted : field.list("Default")) {
    auto found = find_default(values, wanted.json());
    const bool is_property = !found && wanted.json().is_string() && spell(wanted) != wanted.text();
    if (is_property && device_)
      found = find_default(values, located(wanted.where(), [&] { return Expression(spell(wanted), {}).evaluate({}); }));
    if (found) defaults[name] = *found;
    names_defaults = true;
    if (!found && !awaits_device && !is_property)
      warnings.push_back(wanted.where() + " is not among the values; the first value stands in.");
  }
}

void Document::read_family(const Field& field) {
  if (field.json().empty()) field.expected("at least one size");
  for (const Field& member : field.elements()) {
    const Shape shape = read_shape(member);
    const Shape& first = family.empty() ? shape : family[0];
    if (shape.empty() || shape.size() != first.size() || overlay(first, shape).size() != first.size())
      member.expected("the same names as in the first of the Sizes, and at least one");
    if (std::find(family.begin(), family.end(), shape) == family.end()) family.push_back(shape);
  }
}

void Document::read_sizes() {
  if (!root().find("KernelSpecification")) return;
  const auto named = kernel().find("Sizes");
  if (named && named->json().is_array()) read_family(*named);
  if (named) sizes = family.empty() ? read_shape(*named) : family[0];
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

bool Document::has_name(const std::string& name) const { return defaults.contains(name) || sizes.contains(name); }

Rule Document::spell(const Field& field) const {
  return replace_words(field.expression(), [&](const Word& word) -> std::optional<std::string> {
    // A single axis is a number, except where only a list makes sense.
    if (word.name == "ProblemSize" && !problem_size.empty()) {
      if (problem_size.size() == 1 && !word.is_used_as_list()) return "(" + problem_size[0] + ")";
      return fmt::format("[{}]", fmt::join(problem_size, ", "));
    }
    if (!word.name.starts_with("CL_DEVICE_") || has_name(word.name)) return std::nullopt;
    if (const auto known = property_names(); std::find(known.begin(), known.end(), word.name) == known.end()) {
      const std::string hint = suggestion(word.name, known);
      refuse("{}: {} is no numeric property of a device{}", field.where(), word.name,
             hint.empty() ? "; 'hnstune probe --json' lists them." : hint);
    }
    const auto value = device_ ? device_->property(word.name) : 1;
    if (!value) refuse("{}: {} does not report {}.", field.where(), device_->title(), word.name);
    return std::to_string(properties[word.name] = *value);
  });
}

Rule Document::checked(Rule rule, const Field& field, const std::vector<std::string>& more) const {
  std::vector<std::string> known = names();
  known.insert(known.end(), more.begin(), more.end());
  located(field.where(), [&] { return Expression(rule, known); });
  return rule;
}

Rule Document::with_lists(const Rule& rule, bool everywhere) const {
  return replace_words(rule, [&](const Word& word) -> std::optional<std::string> {
    for (const Parameter& parameter : parameters) {
      if (parameter.name != word.name) continue;
      const bool is_text = std::holds_alternative<std::string>(parameter.values[0]);
      if ((word.is_used_as_list() && !is_text) || (everywhere && parameter.values.size() > 1))
        return list_of(parameter);
    }
    return std::nullopt;
  });
}

bool Document::varies(const Rule& rule) const { return over_all_values(rule) != spell_lists(rule); }

Shape Document::shape(const Shape& asked) const {
  Shape complete = overlay(sizes, asked);
  if (complete.size() != sizes.size() || (sizes.empty() && !asked.empty())) {
    refuse("The size {} does not fit {}, whose Sizes are {}.", to_string(asked), path_.string(),
           sizes.empty() ? "not given" : to_string(sizes));
  }
  return complete;
}

Space Document::space(const Shape& shape, size_t first, size_t last) const {
  Space space{parameters, {}};
  std::vector<Value> size_values;
  for (const auto& size : shape) size_values.emplace_back(size.second);
  for (size_t i = first; i < last; ++i) {
    const auto& [place, text] = conditions_[i];
    const Expression whole = Expression(text, names()).with_constants(parameters.size(), size_values);
    // A term that reads fewer parameters can be tested sooner.
    for (const Expression& term : whole.terms()) {
      if (term.used() != whole.used()) space.conditions.push_back(condition_of(term, place, OnError::pass));
    }
    space.conditions.push_back(condition_of(whole, place, OnError::refuse));
  }
  return space;
}

std::string Document::broken_condition(const Config& config, const Shape& shape) const {
  for (size_t i = 0; i < conditions_.size(); ++i) {
    if (!space(shape, i, i + 1).allows(config))
      return fmt::format("the condition '{}' does not hold", conditions_[i].second);
  }
  return {};
}

std::string Document::emptying_condition(const Shape& shape) const {
  const auto is_empty = [&](size_t first, size_t last) {
    const Count count = space(shape, first, last).count();
    return count.exact && count.amount == 0;
  };
  if (!is_empty(0, conditions_.size())) return {};
  size_t last = 0;
  while (!is_empty(0, last + 1)) ++last;
  size_t first = last;
  while (!is_empty(first, last + 1)) --first;
  return fmt::format("{}: no configuration meets '{}'{}{}", conditions_[last].first, conditions_[last].second,
                     first == last ? ""
                                   : fmt::format(" together with '{}'{}", conditions_[first].second,
                                                 last - first > 1 ? " and those between them" : ""),
                     shape.empty() ? "" : " at " + to_string(shape));
}

}  // namespace hnstune::spec
