#include "core/schedule.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/expression.hpp"
#include "core/text.hpp"

namespace hnstune {
namespace {

std::string build_options(const Program& program, const Scope& scope) {
  std::string options = program.options;
  for (const auto& [name, rule] : program.size_defines) {
    Value value = scope.evaluate(rule);
    // Division gives a float in Python, where C would keep the integer.
    if (const auto* real = std::get_if<double>(&value); real != nullptr && ScalarType{'i', 8}.holds(value))
      value = as_integer(value);
    options += (options.empty() ? "" : " ") + define_option(name, value);
  }
  return options;
}

/// Fills in the global and the local size.
template <class Rules, class Sizes>
void size_launch(const Rules& rules, const Scope& scope, Sizes& sizes) {
  const auto size = [&](const Rule& rule) {
    const Value amount = scope.evaluate(rule);
    if (!ScalarType{'i', 8}.holds(amount) || as_real(amount) < 1 || as_real(amount) > 0x1p48)
      refuse("the launch size '{}' comes to {}", rule, to_string(amount));
    return as_integer(amount);
  };
  for (size_t axis = 0; axis < rules.global.size(); ++axis) {
    const int64_t group = axis < rules.local.size() ? size(rules.local[axis]) : 1;
    if (!rules.local.empty()) sizes.local.push_back(group);
    sizes.global.push_back(round_up(size(rules.global[axis]), group));
  }
}

Operand operand_of(const Argument& argument, const Scope& scope) {
  if (argument.kind == Argument::Kind::buffer) return {argument};
  if (argument.kind == Argument::Kind::local) {
    const int64_t bytes = scope.integer(argument.value);
    if (bytes < 1) refuse("the local argument '{}' comes to {} bytes", argument.name, bytes);
    return {argument, static_cast<size_t>(bytes)};
  }
  Operand operand{argument, argument.type.bytes * argument.lanes};
  if (argument.value.empty()) return operand;
  operand.value = scope.evaluate(argument.value);
  if (argument.type.kind != 'f' && !argument.type.holds(*operand.value)) {
    refuse("the argument '{}' is {} = {}, which no {} holds", argument.name, argument.value, to_string(*operand.value),
           argument.type.name());
  }
  return operand;
}

class Unroller {
 public:
  Unroller(const Plan& plan, const Config& values, bool first_turns_only)
      : scope(with(plan.config, values)), first_turns_only_(first_turns_only) {
    for (const auto& [name, rule] : plan.variables) {
      if (!values.contains(name)) scope.set(name, scope.evaluate(rule));
    }
  }

  void take(const std::vector<Step>& steps) {
    for (const Step& step : steps) {
      for (bool again = true; again && is_due(step);) {
        take(step);
        again = step.kind == Step::Kind::loop && !first_turns_only_;
      }
    }
  }

  Scope scope;
  std::vector<Command> commands;

 private:
  bool is_due(const Step& step) {
    if (++taken_ > Schedule::max_steps) refuse("one run takes over {} steps", Schedule::max_steps);
    return step.when.empty() || is_true(scope.evaluate(step.when));
  }

  void take(const Step& step) {
    if (step.kind == Step::Kind::loop) return take(step.steps);
    if (step.kind == Step::Kind::set) return scope.set(step.name, scope.evaluate(step.value));
    Command& command = commands.emplace_back(Command{step.kind, step.program, step.name});
    size_launch(step, scope, command);
    for (const Argument& argument : step.arguments) command.operands.push_back(operand_of(argument, scope));
  }

  bool first_turns_only_;
  int64_t taken_ = 0;
};

/// The commands of each loop's first turn, which is enough to tell whether a plan fits, however long it runs.
std::vector<Command> first_commands(const Plan& plan, const Shape& shape) {
  Unroller unroller(plan, as_values(shape), true);
  unroller.take(plan.steps);
  return std::move(unroller.commands);
}

bool fits(const std::vector<int64_t>& local, const DeviceInfo& device) {
  int64_t group = 1;
  for (size_t axis = 0; axis < local.size(); ++axis) {
    if (axis >= device.max_work_items.size() || local[axis] > device.max_work_items[axis] ||
        (group *= local[axis]) > device.max_work_group)
      return false;
  }
  return true;
}

}  // namespace

Scope::Scope(const Config& values) {
  for (const auto& [name, value] : values) {
    names_.push_back(name);
    values_.push_back(value);
  }
}

void Scope::set(const std::string& name, Value value) {
  const size_t at = std::find(names_.begin(), names_.end(), name) - names_.begin();
  if (at == names_.size()) names_.push_back(name);
  values_.resize(names_.size());
  values_[at] = std::move(value);
}

Value Scope::evaluate(const Rule& rule) const {
  // Most rules are one number or one name, and a search works out thousands of plans.
  if (const auto whole = parse_number<int64_t>(rule)) return *whole;
  if (const auto name = std::find(names_.begin(), names_.end(), rule); name != names_.end())
    return values_[name - names_.begin()];
  return Expression(rule, names_).evaluate(values_);
}

int64_t Scope::integer(const Rule& rule) const { return as_integer(evaluate(rule)); }

Config as_values(const Shape& shape) { return {shape.begin(), shape.end()}; }

Launch resolve(const Plan& plan, const Shape& shape) {
  const Scope scope(with(plan.config, as_values(shape)));
  for (const Rule& condition : plan.conditions) {
    if (!is_true(scope.evaluate(condition))) refuse("the condition '{}' does not hold", condition);
  }
  Launch launch{build_options(plan.programs.at(0), scope),
                {},
                {},
                scope.integer(plan.local_bytes),
                scope.integer(plan.constant_bytes)};
  size_launch(plan, scope, launch);
  return launch;
}

std::vector<std::byte> Operand::encoded() const {
  std::vector<std::byte> all(value ? bytes : 0);
  for (size_t at = 0; value && at < bytes; at += argument.type.bytes) argument.type.write(*value, &all[at]);
  return all;
}

Schedule unroll(const Plan& plan, const Config& values) {
  Unroller unroller(plan, values, false);
  const Scope& scope = unroller.scope;
  Schedule schedule;
  for (const Program& program : plan.programs) schedule.options.push_back(build_options(program, scope));
  for (const Buffer& buffer : plan.memory) {
    schedule.memory.push_back({buffer.name, buffer.access, buffer.bytes.empty() ? 0 : scope.integer(buffer.bytes)});
    if (!buffer.initial.empty()) schedule.memory.back().initial = static_cast<uint32_t>(scope.integer(buffer.initial));
  }
  unroller.take(plan.steps);
  schedule.commands = std::move(unroller.commands);
  return schedule;
}

Schedule unroll_if_possible(const Plan& plan, const Shape& shape) {
  try {
    return unroll(plan, as_values(shape));
  } catch (const Error&) {
    return {{resolve(plan, shape).options}};
  }
}

std::string broken_rule(const Plan& plan, const Shape& shape) {
  try {
    resolve(plan, shape);
    first_commands(plan, shape);
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

std::string broken_limit(const Plan& plan, const Shape& shape, const DeviceInfo& device) {
  if (plan.needs_int64 && !device.int64) return "the device has no 64-bit integers";
  for (const std::string& extension : plan.extensions) {
    if (!device.has(extension)) return "the device lacks " + extension;
  }
  try {
    const auto require_fit = [&](const std::vector<int64_t>& local) {
      if (!fits(local, device)) refuse("a work-group of {} is more than the device allows", fmt::join(local, "x"));
    };
    const Launch launch = resolve(plan, shape);
    require_fit(launch.local);
    if (launch.local_bytes > device.local_bytes)
      refuse("{} bytes of local memory are more than the device's {}", launch.local_bytes, device.local_bytes);
    if (launch.constant_bytes > device.constant_bytes) return "the device has too little constant memory";
    for (const Command& command : first_commands(plan, shape)) require_fit(command.local);
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

std::string define_option(const std::string& name, const Value& value) {
  const std::string text = std::holds_alternative<bool>(value) ? std::to_string(as_integer(value)) : to_string(value);
  if (std::holds_alternative<List>(value) || std::any_of(text.begin(), text.end(), [](unsigned char c) {
        return c < ' ' || c == '"' || c == '\'' || c == '\\';
      })) {
    refuse("{} would be {}, but a definition takes no list, quote, backslash or control character", name,
           excerpt(text));
  }
  return fmt::format("-D{0}={2}{1}{2}", name, text, text.find(' ') == std::string::npos ? "" : "\"");
}

}  // namespace hnstune
