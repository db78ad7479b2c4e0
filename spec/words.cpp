#include "spec/words.hpp"

#include <algorithm>
#include <cctype>

#include "core/expression.hpp"
#include "core/text.hpp"

namespace hnstune::spec {

static bool in_name(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

size_t find_word(std::string_view text, std::string_view identifier, size_t from) {
  const auto in_word = [&](size_t at) { return at < text.size() && in_name(text[at]); };
  size_t at = text.find(identifier, from);
  while (at != std::string_view::npos && (in_word(at - 1) || in_word(at + identifier.size())))
    at = text.find(identifier, at + 1);
  return at;
}

bool mentions(std::string_view text, std::string_view identifier) {
  return find_word(text, identifier) != std::string_view::npos;
}

bool Word::is_used_as_list() const {
  std::string_view left = trim(before);
  const std::string_view right = trim(after);
  const auto follows = [&](std::string_view word) {
    return left.ends_with(word) && (left.size() == word.size() || !in_name(left[left.size() - word.size() - 1]));
  };
  if (right.starts_with('[') || follows("in")) return true;
  if (!left.ends_with('(') || !right.starts_with(')')) return false;
  left = trim(left.substr(0, left.size() - 1));
  const auto takers = {"len", "sum", "prod", "min", "max", "list", "tuple", "set", "sorted", "any", "all"};
  return std::any_of(takers.begin(), takers.end(), follows) || trim(right.substr(1)).starts_with('[');
}

std::string replace_words(std::string_view expression,
                          const std::function<std::optional<std::string>(const Word&)>& replacement) {
  std::string result;
  for (size_t at = 0, end = 1; at < expression.size(); at = end++) {
    const char first = expression[at];
    if (first == '"' || first == '\'') end = std::min(expression.find(first, end), expression.size() - 1) + 1;
    while (in_name(first) && end < expression.size() && in_name(expression[end])) ++end;
    const Word word{std::string(expression.substr(at, end - at)), expression.substr(0, at), expression.substr(end)};
    // What is too long already will be refused, and must not grow without end.
    const bool is_variable = is_identifier(word.name) && !word.before.ends_with('.') &&
                             !trim(word.after).starts_with('(') && result.size() <= Expression::max_length;
    result += (is_variable ? replacement(word) : std::nullopt).value_or(word.name);
  }
  return result;
}

std::vector<std::string> placeholders(std::string_view text) {
  std::vector<std::string> names;
  for (size_t at = text.find('{'); at != std::string_view::npos; at = text.find('{', at + 1)) {
    const size_t end = text.find_first_of("{}", at + 1);
    if (end != std::string_view::npos && text[end] == '}' && is_identifier(text.substr(at + 1, end - at - 1)))
      names.emplace_back(text.substr(at + 1, end - at - 1));
  }
  return names;
}

std::string expand(std::string text, const Config& values) {
  size_t at = 0;
  for (const std::string& name : placeholders(text)) {
    if (!values.contains(name)) continue;
    const Value& value = values.at(name);
    const std::string spelt = to_string(std::holds_alternative<bool>(value) ? as_integer(value) : value);
    at = text.find('{' + name + '}', at);
    text.replace(at, name.size() + 2, spelt);
    at += spelt.size();
  }
  return text;
}

}  // namespace hnstune::spec
