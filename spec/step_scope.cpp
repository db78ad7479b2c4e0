#include "spec/step_scope.hpp"

#include <fmt/ranges.h>

#include "core/text.hpp"
#include "spec/words.hpp"

namespace hnstune::spec {

bool StepScope::is_variable(const std::string& name) const {
  return document_.has_name(name) || std::count(variables_.begin(), variables_.end(), name) > 0;
}

Rule StepScope::rule(const Field& field, std::vector<const Argument*>* named) const {
  const Rule spelt = document_.spell(field);
  const std::vector<std::string> free = located(field.where(), [&] { return Expression(spelt).names(); });
  const Rule replaced = replace_words(spelt, [&](const Word& word) -> std::optional<std::string> {
    const Argument* argument = find_argument(arguments_, word.name);
    if (argument == nullptr || is_variable(word.name) || std::count(free.begin(), free.end(), word.name) == 0)
      return std::nullopt;
    if (argument->has_rule() && argument->layout.numbers() == 1) {
      argument->is_fixed = argument->is_fixed || is_tuned_;
      return "(" + argument->fill.values[0] + ")";
    }
    if (named == nullptr || !argument->is_memory() || word.after.starts_with('[')) {
      refuse("{}: the steps are laid out before any data is there, so they cannot compute with '{}'; use the sizes.",
             field.where(), word.name);
    }
    named->push_back(argument);
    return "'" + word.name + "'";
  });
  std::vector<std::string> known = names_of(arguments_);
  known.insert(known.end(), variables_.begin(), variables_.end());
  return document_.checked(replaced, field, known);
}

Rule StepScope::list_rule(const Field& field) const {
  if (!field.json().is_array()) return rule(field);
  std::vector<Rule> items;
  for (const Field& item : field.elements()) items.push_back(list_rule(item));
  return fmt::format("[{}]", fmt::join(items, ", "));
}

std::optional<ListEntry> StepScope::read_slice(const Field& field, std::string_view text) const {
  const size_t open = text.find('[');
  const size_t colon = text.find(':', open);
  const Argument* whole = find_argument(arguments_, std::string(trim(text.substr(0, open))));
  if (colon == std::string_view::npos || !text.ends_with(']') || whole == nullptr) return std::nullopt;
  if (whole->memory != Argument::Memory::vector) field.expected("a vector before the slice");
  const auto end = [&](size_t after, size_t before, const Rule& otherwise) {
    const std::string_view given = trim(text.substr(after + 1, before - after - 1));
    if (given.empty() && (otherwise.empty() || reads_data(otherwise))) field.expected("the end of the slice too");
    return given.empty() ? otherwise : rule(field.with(Json(given)));
  };
  const Rule from = end(open, colon, "0");
  const Rule to = end(colon, text.size() - 1, whole->size);
  ListEntry entry{whole->in_plan(), {whole}};
  entry.passed.slice = {fmt::format("({}) * {}", from, whole->layout.bytes()),
                        fmt::format("(({}) - ({})) * {}", to, from, whole->layout.bytes())};
  return entry;
}

ListEntry StepScope::read_entry(const Field& field) {
  // OpenCL takes a pointer's worth of zeros for no buffer.
  if (field.json().is_null()) return {{hnstune::Argument::Kind::scalar, null_name, "0", {'u', sizeof(void*)}}};
  ListEntry entry;
  const std::string text(trim(field.json().is_object() ? field.at("Name").text() : field.expression()));
  if (const Argument* named = find_argument(arguments_, text)) {
    entry = {named->in_plan(), {named}};
  } else if (field.json().is_object()) {
    field.expected("a name or an expression; only the Arguments of the spec and of its ReferenceKernel are objects");
  } else if (const auto slice = read_slice(field, text)) {
    entry = *slice;
  } else {
    const Rule value = rule(field, &entry.choices);
    entry.passed = {entry.choices.empty() ? hnstune::Argument::Kind::scalar : hnstune::Argument::Kind::buffer, text,
                    value, unknown_type};
    if (!entry.choices.empty()) entry.passed.type = {'u', 4};
  }
  used_.insert(entry.choices.begin(), entry.choices.end());
  return entry;
}

ListEntry StepScope::read_memory(const Field& field, bool is_written) {
  ListEntry entry = read_entry(field);
  if (entry.passed.kind != hnstune::Argument::Kind::buffer) field.expected("a vector or an image");
  if (entry.passed.slice) field.expected("a whole vector; a Count and an offset take a part of it");
  for (const Argument* choice : entry.choices) {
    if (is_written && choice->access == Access::read_only) field.expected("a vector that is not ReadOnly");
    if (choice->layout.name() != entry.choices[0]->layout.name()) field.expected("a choice of vectors of one Type");
  }
  return entry;
}

std::string StepScope::declare(const Field& field, bool again) {
  std::string name(trim(field.text()));
  const bool is_known = std::count(variables_.begin(), variables_.end(), name) > 0;
  if (!can_name_parameter(name) || name.starts_with("CL_DEVICE_") || document_.has_name(name) ||
      find_argument(arguments_, name) != nullptr || (is_known && !again))
    field.expected("a C name that no parameter, size, argument or other variable has");
  if (!is_known) variables_.push_back(name);
  return name;
}

}  // namespace hnstune::spec
