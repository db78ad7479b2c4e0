#include "spec/macros.hpp"

#include <fmt/ranges.h>

#include "core/text.hpp"
#include "spec/words.hpp"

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
      for (Program& program : kernel.plan.programs) program.size_defines[name] = rule;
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
  const std::string& code = kernel.units[0].file.code;
  for (const auto& [name, rule] : implicit) {
    const bool taken = document.defaults.contains(name) || program.options.find(name) != std::string::npos ||
                       always_defines(code, name) || declares_variable(code, name);
    if (mentions(code, name) && !taken && program.size_defines.emplace(name, rule).second) kernel.implied += name;
  }
}

/// Every rule and name that a configuration's run reads.
std::string run_rules(const Spec& spec) {
  std::string rules;
  for_each_step(spec.kernel.plan.steps, [&](const Step& step) {
    rules += fmt::format(" {} {} {} {} {}", fmt::join(placeholders(step.name), " "), fmt::join(step.global, " "),
                         fmt::join(step.local, " "), step.value, step.when);
    for (const Start& start : step.starts) rules += " " + start.offset;
    for (const Rule& axis : step.offset) rules += " " + axis;
    for (const hnstune::Argument& argument : step.arguments)
      rules += " " + argument.value + (argument.slice ? " " + argument.slice->bytes : "");
  });
  for (const Argument& argument : spec.arguments)
    rules += fmt::format(" {} {} {}", argument.size, fmt::join(argument.fill.values, " "), argument.fill.low);
  return rules;
}

/// A value that is text may itself name another parameter.
bool is_in_a_value(const Document& document, const std::string& name) {
  return std::any_of(document.parameters.begin(), document.parameters.end(), [&](const Parameter& other) {
    return !other.values.progression() &&
           std::any_of(other.values.begin(), other.values.end(), [&](const Value& value) {
             return std::holds_alternative<std::string>(value) && mentions(std::get<std::string>(value), name);
           });
  });
}

/// Gives the parameter to the programs that may read it, or to all. Returns whether any has it.
bool pass_macro(Kernel& kernel, const std::string& name, bool to_all) {
  const std::string options = expand(kernel.plan.programs[0].options, {{name, ""}});
  bool passed = false;
  for (Kernel::Unit& unit : kernel.units) {
    if (!to_all && !may_use(unit.file.code, name) && !mentions(options, name)) continue;
    unit.macros.push_back(name);
    passed = true;
  }
  return passed;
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
  const std::string at_launch = run_rules(spec);
  const std::string in_conditions = fmt::format("{}", fmt::join(document.conditions(), " "));
  std::string in_defines;
  for (const auto& define : kernel.plan.programs[0].size_defines) in_defines += define.second + ' ';

  for (Parameter& parameter : document.parameters) {
    const std::string& name = parameter.name;
    const bool in_value = is_in_a_value(document, name);
    const bool compiled = pass_macro(kernel, name, in_value || mentions(in_defines, name)) ||
                          kernel.plan.programs[0].options.find('{' + name + '}') != std::string::npos;
    // One that only the launch reads needs no build of its own.
    parameter.needs_build = compiled || !mentions(at_launch, name);
    if (parameter.needs_build && !compiled) pass_macro(kernel, name, true);
    if (spec.reference) pass_macro(*spec.reference, name, in_value);

    if (parameter.values.size() == 1) continue;
    const std::string where =
        fmt::format("{}: the parameter {}", document.root().at("ConfigurationSpace").where(), name);
    const auto defines_it = [&](const Kernel::Unit& unit) { return always_defines(unit.file.code, name); };
    if (std::any_of(kernel.units.begin(), kernel.units.end(), defines_it)) {
      document.warnings.push_back(
          where + " never reaches the kernel, whose source defines it too; put that line within #ifndef.");
    } else if (!compiled && !mentions(at_launch, name) && !mentions(in_conditions, name)) {
      document.warnings.push_back(
          where + " is in no source, launch or condition, so all its values do the same; check its spelling.");
    }
  }
}

}  // namespace hnstune::spec
