#include "spec/macros.hpp"

#include <fmt/ranges.h>

#include "core/text.hpp"

namespace hnstune::spec {
namespace {

void add_defines(Kernel& kernel, const Document& document) {
  for (const Field& defines : document.kernel().list("Defines")) {
    for (const auto& [name, field] : defines.members()) {
      if (!is_identifier(name)) field.expected("a C name as its key");
      Rule rule = document.rule(field);
      // A whole result of arithmetic is written as an integer, but a literal 2.0 must stay a float.
      if (parse_number<double>(rule) && rule.ends_with(".0")) {
        rule = fmt::format("'{}'", rule);
        kernel.implied += rule;
      }
      kernel.plan.programs[0].size_defines[name] = rule;
    }
  }
}

/// It follows a type or the sign of a member, or is assigned to.
bool declares_variable(std::string_view code, std::string_view name) {
  for (const std::string_view line : split(code, "\n")) {
    if (!directive_words(line).empty()) continue;
    for (size_t at = find_word(line, name); at != std::string_view::npos; at = find_word(line, name, at + 1)) {
      const std::string_view before = trim(line.substr(0, at));
      const std::string_view after = trim(line.substr(at + name.size()));
      const std::string_view word = before.substr(before.find_last_of(" \t(,;{}") + 1);
      const bool typed = is_identifier(word) && !mentions("return case else do sizeof", word);
      if (typed || before.ends_with('.') || before.ends_with("->") ||
          (after.starts_with('=') && !after.starts_with("==")))
        return true;
    }
  }
  return false;
}

void add_implicit(Kernel& kernel, const Document& document) {
  Program& program = kernel.plan.programs[0];
  std::map<std::string, Rule> implicit{{"kernel_tuner", "1"}};
  if (const Plan& plan = kernel.plan; !document.problem_size.empty() && !plan.local.empty()) {
    for (size_t axis = 0; axis < 3; ++axis) {
      const bool used = axis < plan.local.size();
      implicit[fmt::format("block_size_{}", "xyz"[axis])] = used ? plan.local[axis] : "1";
      implicit[fmt::format("grid_size_{}", "xyz"[axis])] =
          used ? fmt::format("ceil(({}) / ({}))", plan.global[axis], plan.local[axis]) : "1";
    }
  }
  const std::string& code = kernel.file.code;
  for (const auto& [name, rule] : implicit) {
    const bool taken = document.defaults.contains(name) || program.options.find(name) != std::string::npos ||
                       always_defines(code, name) || declares_variable(code, name);
    if (mentions(code, name) && !taken && program.size_defines.emplace(name, rule).second) kernel.implied += name;
  }
}

/// Every rule that a configuration's launch reads.
std::string launch_rules(const Kernel& kernel, const std::vector<Argument>& arguments) {
  const Plan& plan = kernel.plan;
  std::string rules = fmt::format("{} {}", fmt::join(plan.global, " "), fmt::join(plan.local, " "));
  for (const Argument& argument : arguments) {
    if (argument.memory != Argument::Memory::vector) rules += fmt::format(" {} {}", argument.size, argument.fill.value);
  }
  return rules;
}

bool is_compiled_with(const Kernel& kernel, const std::string& name) {
  return may_use(kernel.file.code, name) || mentions(kernel.plan.programs[0].options, name);
}

}  // namespace

void choose_macros(Spec& spec) {
  Document& document = spec.document;
  Kernel& kernel = spec.kernel;
  for (Kernel* each : {&kernel, spec.reference ? &*spec.reference : nullptr}) {
    if (each == nullptr) continue;
    add_defines(*each, document);
    add_implicit(*each, document);
  }
  const std::string at_launch = launch_rules(kernel, spec.arguments);
  const std::string in_conditions = fmt::format("{}", fmt::join(document.conditions(), " "));
  std::string in_defines;
  for (const auto& define : kernel.plan.programs[0].size_defines) in_defines += define.second + ' ';

  for (Parameter& parameter : document.parameters) {
    const std::string& name = parameter.name;
    // A value that is text may itself name another parameter.
    const bool in_value =
        std::any_of(document.parameters.begin(), document.parameters.end(), [&](const Parameter& other) {
          return !other.values.progression() &&
                 std::any_of(other.values.begin(), other.values.end(), [&](const Value& value) {
                   return std::holds_alternative<std::string>(value) && mentions(std::get<std::string>(value), name);
                 });
        });
    const bool compiled = in_value || is_compiled_with(kernel, name) || mentions(in_defines, name);
    // One that only the launch reads needs no build of its own.
    parameter.needs_build = compiled || !mentions(at_launch, name);
    if (parameter.needs_build) kernel.macros.push_back(name);
    if (spec.reference && (in_value || is_compiled_with(*spec.reference, name))) spec.reference->macros.push_back(name);

    if (parameter.values.size() == 1) continue;
    const std::string where =
        fmt::format("{}: the parameter {}", document.root().at("ConfigurationSpace").where(), name);
    if (always_defines(kernel.file.code, name)) {
      document.warnings.push_back(
          where + " never reaches the kernel, whose source defines it too; put that line within #ifndef.");
    } else if (!compiled && !mentions(at_launch, name) && !mentions(in_conditions, name)) {
      document.warnings.push_back(
          where + " is in no source, launch or condition, so all its values do the same; check its spelling.");
    }
  }
}

}  // namespace hnstune::spec
