#include "spec/captured/constants.hpp"

#include <fmt/ranges.h>

#include <set>

#include "core/text.hpp"
#include "spec/document.hpp"
#include "spec/draft/tokens.hpp"
#include "spec/source.hpp"
#include "spec/words.hpp"

namespace hnstune::spec {
namespace {

/// Leaves room for the work-group, and for some of the user's own.
constexpr size_t max_constants = max_parameters - 16;

std::set<std::string_view> defined_names(std::string_view code) {
  std::set<std::string_view> names;
  for (const std::string_view line : split(code, "\n")) {
    if (const auto words = directive_words(line); words.size() > 1 && words[0] == "define")
      names.insert(words[1].substr(0, words[1].find('(')));
  }
  return names;
}

}  // namespace

Constants::Constants(const std::vector<std::string>& options, std::string text) : source(std::move(text)) {
  for (size_t at = source.find('\r'); at != std::string::npos; at = source.find('\r', at + 1)) {
    if (source[at + 1] != '\n') source[at] = '\n';
  }
  const bool undefines = std::ranges::any_of(options, [](const std::string& each) { return each.starts_with("-U"); });
  for (size_t i = 0; i < options.size(); ++i) {
    const std::string option = options[i] == "-D" && i + 1 < options.size() ? "-D" + options[++i] : options[i];
    const size_t sign = std::min(option.find('='), option.size());
    std::string_view value = sign < option.size() ? std::string_view(option).substr(sign + 1) : "1";
    if (value.find(' ') != std::string_view::npos) value = trim(value, "\"");
    if (!option.starts_with("-D") || undefines || !take(option.substr(2, sign - 2), value))
      other_options.push_back(option);
  }
}

bool Constants::has(std::string_view name) const {
  return std::ranges::any_of(macros, [&](const auto& macro) { return macro.first == name; });
}

bool Constants::take(std::string_view name, std::string_view value) {
  const auto whole = parse_number<int64_t>(value);
  const Value taken = whole && std::to_string(*whole) == value ? Value(*whole) : Value(std::string(value));
  const bool is_ascii = std::ranges::all_of(value, [](unsigned char c) { return c <= '~'; });
  if (!can_name_parameter(std::string(name)) || !is_ascii || !stays_text(taken) || macros.size() == max_constants)
    return false;
  std::erase_if(macros, [&](const auto& macro) { return macro.first == name; });
  macros.emplace_back(name, taken);
  return true;
}

// An option holds from the first line on, so a definition qualifies only where nothing before it has its name. It must
// stand outside every #if, or be a default within its own #ifndef. One that is derived from other macros is no
// constant.
void Constants::take_from_source(const std::string& headers) {
  const std::string code = without_comments(source);
  const std::string header_code = without_comments(headers);
  const std::string options = fmt::format("{}", fmt::join(other_options, " "));
  const std::set<std::string_view> defined = defined_names(code);
  const auto is_macro = [&](const std::string& word) { return defined.contains(word) || has(word); };
  std::string guarded;
  size_t copied = 0;
  int depth = 0;
  bool follows_include = false;
  std::string_view before;  // the last line that is not empty
  for (const std::string_view line : split(code, "\n")) {
    if (trim(line).empty()) continue;
    const std::string_view last = std::exchange(before, line);
    const auto words = directive_words(line);
    if (words.empty() || trim(last).ends_with('\\')) continue;
    depth += words[0].starts_with("if") ? 1 : words[0] == "endif" ? -1 : 0;
    follows_include = follows_include || words[0].starts_with("include");
    if (words[0] != "define" || words.size() < 3) continue;
    const std::string_view name = words[1];
    const std::string_view value = trim(line.substr(name.data() + name.size() - line.data()));
    const bool is_default = directive_words(last) == std::vector<std::string_view>{"ifndef", name};
    const size_t start = (is_default ? last : line).data() - code.data();
    if (depth != (is_default ? 1 : 0) || has(name) || options.find(name) != std::string::npos ||
        find_word(code, name) < start || (follows_include && mentions(header_code, name)) ||
        std::ranges::any_of(tokenize(value), is_macro))
      continue;
    // Other lines may belong to a default, and would be passed over with it.
    const size_t end = line.data() + line.size() - code.data();
    const std::string_view rest = trim(std::string_view(code).substr(end));
    if (is_default && directive_words(rest.substr(0, rest.find('\n'))) != std::vector<std::string_view>{"endif"})
      continue;
    if (!take(name, value) || is_default) continue;
    guarded += fmt::format("{}#ifndef {}\n{}\n#endif", source.substr(copied, start - copied), name,
                           source.substr(start, end - start));
    copied = end;
  }
  source = guarded + source.substr(copied);
}

}  // namespace hnstune::spec
