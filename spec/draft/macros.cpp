#include "spec/draft/macros.hpp"

#include <set>

#include "core/text.hpp"
#include "spec/draft/tokens.hpp"
#include "spec/words.hpp"

namespace hnstune::spec {
namespace {

Value macro_value(std::string_view text) {
  const auto whole = parse_number<int64_t>(trim(text, "() \t"));
  return whole ? Value(*whole) : Value(std::string(trim(text)));
}

/// Null if there is none.
OpenMacro* find_macro(OpenMacros& macros, const std::string& name) {
  const auto found = std::find_if(macros.begin(), macros.end(), [&](const OpenMacro& m) { return m.name == name; });
  return found == macros.end() ? nullptr : &*found;
}

bool is_the_compilers(const std::string& name) {
  return name.starts_with("__") || lower(name).starts_with("cl_") || name.starts_with("HNSTUNE_") ||
         name == "kernel_tuner" || name == "defined" || name == "true" || name == "false";
}

/// A #define that follows an #ifndef of the same name is a default. Returns the names of all that are defined.
std::set<std::string> add_defaults(OpenMacros& macros, const std::string& code) {
  std::set<std::string> defined;
  std::vector<std::string> before;
  for (const std::string_view line : split(code, "\n")) {
    const std::vector<std::string> tokens = tokenize(line);
    if (tokens.empty()) continue;
    const std::string& name = token_at(tokens, 2);
    if (tokens[0] == "#" && token_at(tokens, 1) == "define") {
      const std::string_view value = line.substr(find_word(line, name) + name.size());
      const bool is_guarded = contains(before, name) && (contains(before, "ifndef") || contains(before, "!"));
      const bool is_plain =
          !trim(value).empty() && !value.starts_with('(') && value.find_first_of("\"'\\") == std::string::npos;
      if (defined.insert(name).second && is_guarded && is_plain && find_macro(macros, name) == nullptr)
        macros.push_back({name, {macro_value(value)}, "its default in the source"});
    }
    before = tokens[0] == "#" ? tokens : std::vector<std::string>();
  }
  return defined;
}

/// Values on both sides of each #if.
void add_switches(OpenMacros& macros, const std::string& code, const std::set<std::string>& defined) {
  const std::string reason = "the values that its #if lines tell apart";
  for (const std::string_view line : split(code, "\n")) {
    const std::vector<std::string> tokens = tokenize(line);
    if (token_at(tokens, 0) != "#" || (token_at(tokens, 1) != "if" && token_at(tokens, 1) != "elif")) continue;
    for (size_t i = 2; i < tokens.size(); ++i) {
      const std::string& name = tokens[i];
      const bool is_asked_after = tokens[i - 1] == "defined" || tokens[i - 2] + tokens[i - 1] == "defined(";
      if (!is_identifier(name) || is_the_compilers(name) || is_asked_after || defined.contains(name)) continue;
      OpenMacro* macro = find_macro(macros, name);
      if (macro == nullptr) macro = &macros.emplace_back(OpenMacro{name, {}, reason});
      if (macro->reason != reason) continue;
      const std::string& sign = token_at(tokens, i + 1);
      const auto limit = parse_number<int64_t>(token_at(tokens, i + 2));
      std::vector<int64_t> telling{1, 0};
      if (limit && (sign == "==" || sign == "!=")) telling = {*limit};
      if (limit && (sign == ">" || sign == "<=")) telling = {std::max<int64_t>(2 * *limit, 1), *limit};
      if (limit && (sign == ">=" || sign == "<")) telling = {*limit, *limit / 2};
      for (const Value value : telling) {
        if (std::count(macro->values.begin(), macro->values.end(), value) == 0) macro->values.push_back(value);
      }
    }
  }
  for (OpenMacro& macro : macros) {
    if (macro.reason == reason && macro.values.size() == 1)
      macro.values.emplace_back(macro.values[0] == Value(1) ? 0 : 1);
  }
}

/// Whether it stands before the name of a variable somewhere.
bool is_used_as_type(const std::string& code, const std::string& name) {
  for (const std::string_view line : split(code, "\n")) {
    const std::vector<std::string> tokens = tokenize(line);
    for (size_t i = 0; i < tokens.size() && tokens[0] != "#"; ++i) {
      if (tokens[i] == name && is_identifier(token_at(tokens, i + 1))) return true;
    }
  }
  return false;
}

/// Returns whether the log named any that was not known yet.
bool add_undeclared(OpenMacros& macros, const std::string& code, const std::string& log) {
  const size_t known = macros.size();
  for (const std::string lead : {"unknown type name '", "undeclared identifier '", "identifier \""}) {
    for (size_t at = log.find(lead); at != std::string::npos; at = log.find(lead, at)) {
      at += lead.size();
      const std::string name = log.substr(at, log.find_first_of("'\"", at) - at);
      const bool is_type = lead.starts_with("unknown") || is_used_as_type(code, name);
      if (!is_identifier(name) || !mentions(code, name) || find_macro(macros, name) != nullptr) continue;
      macros.push_back({name, {is_type ? Value("float") : Value(1)}, "the source does not define it", !is_type});
      // What follows an unknown type goes undeclared for that reason alone.
      if (is_type) return true;
    }
  }
  return macros.size() > known;
}

/// The log, if it does not build.
std::optional<std::string> try_to_build(Session& session, const SourceFile& file, const std::string& options) {
  try {
    session.program(*file.source, options);
    return std::nullopt;
  } catch (const BuildFailure& failure) {
    return failure.what();
  }
}

}  // namespace

OpenMacros find_open_macros(Session& session, const SourceFile& file, const std::vector<std::string>& given) {
  OpenMacros macros;
  for (const std::string& define : given) {
    const size_t sign = std::min(define.find('='), define.size());
    OpenMacro& macro = macros.emplace_back(OpenMacro{define.substr(0, sign)});
    if (!is_identifier(macro.name))
      refuse("-D {}: expected NAME=VALUE, or several values between commas.", excerpt(define));
    for (const auto value : split(std::string_view(define).substr(sign), "=,"))
      macro.values.push_back(macro_value(value));
    if (macro.values.empty()) macro.values = {1};
  }
  add_switches(macros, file.code, add_defaults(macros, file.code));

  constexpr int64_t largest_guess = 16;
  std::string complaint;
  while (const auto log = try_to_build(session, file, macro_options(macros))) {
    if (add_undeclared(macros, file.code, *log)) continue;
    if (complaint.empty()) complaint = *log;
    bool raised = false;
    for (OpenMacro& macro : macros) {
      if (!macro.is_unknown || as_integer(macro.values[0]) >= largest_guess) continue;
      macro.values[0] = 2 * as_integer(macro.values[0]);
      raised = true;
    }
    if (!raised)
      refuse("The source does not build; mend it, or give its macros with -D NAME=VALUE. The compiler says:\n{}",
             complaint);
  }
  // The other sides of its #if lines may use further ones.
  if (const auto log = try_to_build(session, file, macro_options(macros, SIZE_MAX)))
    add_undeclared(macros, file.code, *log);
  return macros;
}

std::string macro_options(const OpenMacros& macros, size_t position) {
  std::string options;
  for (const OpenMacro& macro : macros)
    options += define_option(macro.name, macro.values[std::min(position, macro.values.size() - 1)]) + ' ';
  return options;
}

std::map<std::string, int64_t> fixed_macros(const std::string& code) {
  std::map<std::string, int64_t> fixed;
  for (const std::string_view line : split(code, "\n")) {
    const auto words = directive_words(line);
    const auto value =
        words.size() == 3 && words[0] == "define" ? parse_number<int64_t>(trim(words[2], "()")) : std::nullopt;
    if (value && always_defines(code, words[1])) fixed.emplace(words[1], *value);
  }
  return fixed;
}

}  // namespace hnstune::spec
