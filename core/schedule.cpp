#include "core/schedule.hpp"

#include <fmt/ranges.h>

#include <algorithm>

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

bool is_whole_within(const Value& value, double least, double most) {
  return ScalarType{'i', 8}.holds(value) && as_real(value) >= least && as_real(value) <= most;
}

/// Fills in the global and the local size.
template <class Rules, class Sizes>
void size_launch(const Rules& rules, const Scope& scope, Sizes& sizes) {
  const auto size = [&](const Rule& rule) {
    const Value amount = scope.evaluate(rule);
    if (!is_whole_within(amount, 1, 0x1p48)) refuse("the launch size '{}' comes to {}", rule, to_string(amount));
    return as_integer(amount);
  };
  for (size_t axis = 0; axis < rules.global.size(); ++axis) {
    const int64_t group = axis < rules.local.size() ? size(rules.local[axis]) : 1;
    if (!rules.local.empty()) sizes.local.push_back(group);
    sizes.global.push_back(round_up(size(rules.global[axis]), group));
  }
}

Value scalar_value(const std::string& name, const Rule& rule, ScalarType type, const Scope& scope) {
  Value value = scope.evaluate(rule);
  const bool is_number = !std::holds_alternative<List>(value) && !std::holds_alternative<std::string>(value);
  if (is_number && (type == unknown_type || type.kind == 'f' || type.holds(value))) return value;
  refuse("the argument '{}' is {}{}, which {}", name, rule == name ? "" : rule + " = ", to_string(value),
         is_number ? fmt::format("no {} holds", type.name()) : "is no number");
}

Operand operand_of(const Argument& argument, const Scope& scope) {
  Operand operand{argument};
  if (argument.slice) {
    const int64_t offset = scope.integer(argument.slice->offset);
    const int64_t bytes = scope.integer(argument.slice->bytes);
    if (offset < 0 || bytes < 1)
      refuse("the slice of '{}' comes to {} bytes from byte {}", argument.name, bytes, offset);
    std::tie(operand.offset, operand.bytes) = std::pair(offset, bytes);
  }
  if (argument.kind == Argument::Kind::buffer && !argument.value.empty()) {
    const Value chosen = scope.evaluate(std::exchange(operand.argument.value, ""));
    if (!std::holds_alternative<std::string>(chosen))
      refuse("the argument '{}' comes to {}, and not to a vector or an image", argument.name, to_string(chosen));
    operand.argument.name = to_string(chosen);
  } else if (argument.kind == Argument::Kind::local) {
    const int64_t bytes = scope.integer(argument.value);
    if (bytes < 1) refuse("the local argument '{}' comes to {} bytes", argument.name, bytes);
    operand.bytes = bytes;
  } else if (argument.kind == Argument::Kind::scalar) {
    operand.bytes = argument.type.bytes * argument.lanes;
    std::vector<Value> members;
    members.reserve(argument.members.size());
    for (const Member& member : argument.members)
      members.push_back(scalar_value(argument.name, member.value, member.type, scope));
    if (!members.empty()) operand.value = make_list(std::move(members));
    if (!argument.value.empty()) operand.value = scalar_value(argument.name, argument.value, argument.type, scope);
  }
  return operand;
}

/// Enough to tell whether a plan fits, however long it runs.
constexpr int64_t steps_looked_at = 128;

class Unroller {
 public:
  /// Stops after `most_steps`. The `given` names keep their values in `start`, also where they are variables.
  template <class Names>
  Unroller(const Plan& plan, Scope start, const Names& given, int64_t most_steps = INT64_MAX)
      : scope(std::move(start)), plan_(plan), most_steps_(most_steps) {
    for (const auto& [name, rule] : plan.variables) {
      if (!given.contains(name)) scope.set(name, scope.evaluate(rule));
    }
  }

  std::vector<Command> run() {
    try {
      take(plan_.steps);
    } catch (const Error& error) {
      if (current_ == nullptr || current_->where.empty()) throw;
      refuse("in {}, {}", current_->where, error.what());
    }
    return std::move(commands_);
  }

  Schedule schedule() {
    Schedule whole{.memory = allocations(plan_, scope)};
    for (const Program& program : plan_.programs) whole.options.push_back(build_options(program, scope));
    whole.commands = run();
    return whole;
  }

  [[nodiscard]] bool is_cut() const { return taken_ > most_steps_; }

  Scope scope;

 private:
  void take(const std::vector<Step>& steps) {
    for (const Step& step : steps) {
      if (&steps == &plan_.steps) outermost_ = &step;
      for (bool again = true; again && count(step) && (step.when.empty() || is_true(scope.evaluate(step.when)));) {
        take(step);
        again = step.kind == Step::Kind::loop;
      }
    }
  }

  /// False once it has seen enough.
  bool count(const Step& step) {
    current_ = &step;
    if (++taken_ <= Schedule::max_steps || is_cut()) return !is_cut();
    current_ = outermost_;
    refuse("the run goes beyond {} steps, the turns of its loops counted", Schedule::max_steps);
  }

  void take(const Step& step) {
    if (step.kind == Step::Kind::loop) return take(step.steps);
    if (step.kind == Step::Kind::each) return take_each(step);
    if (step.kind == Step::Kind::set) return scope.set(step.name, scope.evaluate(step.value));
    Command& command = commands_.emplace_back(Command{step.kind, step.program, step.name});
    command.where = step.where;
    size_launch(step, scope, command);
    for (const Rule& rule : step.offset) command.offset.push_back(elements("global offset", rule, 0));
    command.operands.reserve(step.arguments.size());
    for (const Argument& argument : step.arguments) command.operands.push_back(operand_of(argument, scope));
    if (step.kind != Step::Kind::launch) size_transfer(step, command);
  }

  void take_each(const Step& step) {
    const Value items = scope.evaluate(step.value);
    if (!std::holds_alternative<List>(items))
      refuse("'{}' comes to {}, and not to a list", step.value, to_string(items));
    const List& list = std::get<List>(items);
    if (std::ssize(*list) > Schedule::max_steps)
      refuse("the loop has {} turns, and one run may take {} steps", list->size(), Schedule::max_steps);
    for (const Value& item : *list) {
      if (!count(step)) return;
      scope.set(step.name, item);
      take(step.steps);
    }
  }

  [[nodiscard]] int64_t elements(const char* what, const Rule& rule, double least) const {
    constexpr double most = 0x1p45;  // The bytes of twice as many of the largest struct fit in 64 bits.
    const Value amount = scope.evaluate(rule);
    if (!is_whole_within(amount, least, most)) refuse("the {} '{}' comes to {}", what, rule, to_string(amount));
    return as_integer(amount);
  }

  void size_transfer(const Step& step, Command& command) const {
    if (step.value.empty() && step.kind == Step::Kind::fill) return;
    auto& [bytes, offsets] = command.extent;
    for (size_t i = 0; i < step.starts.size(); ++i) {
      const Start& start = step.starts[i];
      if (i == 0) bytes = elements("Count", step.value, 1) * start.element_bytes;
      offsets.at(i) = elements("offset", start.offset, 0) * start.element_bytes;
    }
    for (size_t i = 0; i < offsets.size(); ++i) {
      const Argument& argument = command.operands.at(i).argument;
      const auto buffer = std::ranges::find(plan_.memory, argument.name, &Buffer::name);
      if (argument.kind != Argument::Kind::buffer || buffer == plan_.memory.end() || buffer->bytes.empty()) continue;
      const int64_t room = scope.integer(buffer->bytes);
      if (bytes == 0 && i == 0) bytes = room;
      if (bytes <= room - offsets[i]) continue;
      if (step.starts.empty())
        refuse("{} bytes are copied to '{}', which has {}; give a Count", bytes, buffer->name, room);
      const int64_t each = step.starts.at(i).element_bytes;
      refuse("the elements {} to {} are taken of '{}', which has {}", offsets[i] / each,
             (offsets[i] + bytes - 1) / each, buffer->name, room / each);
    }
    const std::string& source = command.operands[0].argument.name;
    if (source == command.operands[1].argument.name && std::abs(offsets[0] - offsets[1]) < std::max<int64_t>(bytes, 1))
      refuse("the two ends of the copy within '{}' overlap", source);
  }

  const Plan& plan_;
  int64_t most_steps_, taken_ = 0;
  const Step *current_ = nullptr, *outermost_ = nullptr;
  std::vector<Command> commands_;
};

std::vector<Command> first_commands(const Plan& plan, const Shape& shape) {
  return Unroller(plan, Scope(plan.config, shape), shape, steps_looked_at).run();
}

/// Empty where the device's properties are not at hand.
std::string broken_image_limit(const Plan& plan, const Shape& shape, const DeviceInfo& device) {
  const auto is_image = [](const Buffer& buffer) { return buffer.image.has_value(); };
  if (std::none_of(plan.memory.begin(), plan.memory.end(), is_image)) return {};
  if (device.property("CL_DEVICE_IMAGE_SUPPORT") == 0) return "the device has no images";
  for (const Allocation& buffer : allocations(plan, Scope(plan.config, shape))) {
    for (size_t axis = 0; buffer.image && buffer.image->unusual_type.empty() && axis < buffer.image->size.size();
         ++axis) {
      const std::string limit = fmt::format("CL_DEVICE_IMAGE{}D_MAX_{}", std::max<size_t>(buffer.image->size.size(), 2),
                                            std::array{"WIDTH", "HEIGHT", "DEPTH"}.at(axis));
      if (const int64_t most = device.property(limit).value_or(INT64_MAX); buffer.image->size[axis] > most)
        return fmt::format("the image '{}' is beyond the {} of {}", buffer.name, limit, most);
    }
  }
  return {};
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

/// Throws for a limit that the main launch or one of the commands would break.
void require_limits(const Launch& launch, const std::vector<Command>& commands, const DeviceInfo& device) {
  const auto require_fit = [&](const std::vector<int64_t>& local, int64_t bytes) {
    if (!fits(local, device)) refuse("a work-group of {} is more than the device allows", fmt::join(local, "x"));
    if (bytes > device.local_bytes)
      refuse("{} bytes of local memory are more than the device's {}", bytes, device.local_bytes);
  };
  require_fit(launch.local, launch.local_bytes);
  if (launch.constant_bytes > device.constant_bytes) refuse("the device has too little constant memory");
  for (const Command& command : commands) {
    size_t local_bytes = 0;
    for (const Operand& operand : command.operands)
      local_bytes += operand.argument.kind == Argument::Kind::local ? operand.bytes : 0;
    require_fit(command.local, static_cast<int64_t>(local_bytes));
  }
}

std::string lacking_feature(const Plan& plan, const DeviceInfo& device) {
  if (plan.needs_int64 && !device.int64) return "the device has no 64-bit integers";
  for (const std::string& extension : plan.extensions) {
    if (!device.has(extension)) return "the device lacks " + extension;
  }
  return {};
}

/// Null if all hold.
const Rule* broken_condition(const Plan& plan, const Scope& scope) {
  const auto broken = std::ranges::find_if(plan.conditions, [&](auto& rule) { return !is_true(scope.evaluate(rule)); });
  return broken == plan.conditions.end() ? nullptr : &*broken;
}

/// Without its options, but with the position of its program.
std::pair<Launch, size_t> main_launch(const Plan& plan, const Scope& scope, const std::vector<Command>& commands) {
  Launch launch{.local_bytes = scope.integer(plan.local_bytes),
                .constant_bytes = scope.integer(plan.constant_bytes),
                .entry = plan.entry};
  size_launch(plan, scope, launch);
  const auto first = std::ranges::find(commands, Step::Kind::launch, &Command::kind);
  if (!plan.global.empty() || first == commands.end()) return {std::move(launch), 0};
  std::tie(launch.entry, launch.global, launch.local) = std::tie(first->entry, first->global, first->local);
  launch.offset = first->offset;
  return {std::move(launch), first->program};
}

}  // namespace

Launch resolve(const Plan& plan, const Shape& shape) {
  const Scope scope(plan.config, shape);
  if (const Rule* broken = broken_condition(plan, scope)) refuse("the condition '{}' does not hold", *broken);
  auto [launch, program] =
      main_launch(plan, scope, plan.global.empty() ? first_commands(plan, shape) : std::vector<Command>{});
  launch.options = build_options(plan.programs.at(program), scope);
  return launch;
}

std::vector<std::byte> Operand::encoded() const {
  if (!value) return {};
  std::vector<std::byte> all(bytes);
  for (size_t i = 0; i < argument.members.size(); ++i)
    argument.members[i].type.write(std::get<List>(*value)->at(i), &all.at(argument.members[i].offset));
  for (size_t at = 0; argument.members.empty() && at < bytes; at += argument.type.bytes)
    argument.type.write(*value, &all[at]);
  return all;
}

std::vector<Allocation> allocations(const Plan& plan, const Scope& scope) {
  std::vector<Allocation> memory;
  memory.reserve(plan.memory.size());
  for (const Buffer& buffer : plan.memory) {
    Allocation& made = memory.emplace_back(
        Allocation{buffer.name, buffer.access, buffer.bytes.empty() ? 0 : scope.integer(buffer.bytes)});
    if (!buffer.initial.empty()) made.initial = static_cast<uint32_t>(scope.integer(buffer.initial));
    if (made.bytes < 1 && (buffer.image || buffer.access == Access::scratch))
      refuse("'{}' comes to {} bytes", buffer.name, made.bytes);
    if (!buffer.image) continue;
    std::vector<int64_t>& size =
        made.image.emplace(Image<int64_t>{{}, buffer.image->format, buffer.image->unusual_type}).size;
    for (const Rule& axis : buffer.image->size) size.push_back(scope.integer(axis));
  }
  return memory;
}

Schedule unroll(const Plan& plan, const Config& values) {
  return Unroller(plan, Scope(with(plan.config, values)), values).schedule();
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
  if (std::string lacking = lacking_feature(plan, device); !lacking.empty()) return lacking;
  try {
    const Launch launch = resolve(plan, shape);
    require_limits(launch, first_commands(plan, shape), device);
    return broken_image_limit(plan, shape, device);
  } catch (const Error& error) {
    return error.what();
  }
}

std::optional<Layout> layout_if_safe(const Plan& plan, const Shape& shape, const DeviceInfo& device) try {
  const Scope scope(plan.config, shape);
  if (!lacking_feature(plan, device).empty() || broken_condition(plan, scope) != nullptr) return std::nullopt;
  Unroller unroller(plan, scope, shape, Schedule::max_steps);
  Schedule schedule = unroller.schedule();
  auto [launch, program] = main_launch(plan, scope, schedule.commands);
  launch.options = schedule.options.at(program);
  require_limits(launch, schedule.commands, device);
  if (!broken_image_limit(plan, shape, device).empty()) return std::nullopt;
  if (unroller.is_cut()) schedule = {{launch.options}};
  return Layout{std::move(launch), std::move(schedule)};
} catch (const Error&) {
  // Where one launch takes the whole problem, an application can do without the steps.
  if (plan.global.empty() || !broken_limit(plan, shape, device).empty()) return std::nullopt;
  return Layout{resolve(plan, shape), unroll_if_possible(plan, shape)};
}

int64_t memory_bytes(const Plan& plan, const Shape& shape) try {
  int64_t bytes = 0;
  for (const Allocation& buffer : allocations(plan, Scope(plan.config, shape))) bytes += buffer.bytes;
  return bytes;
} catch (const Error&) {
  return 0;
}

std::string compiled_form(const Command& launch) {
  return fmt::format("{} {} {} {}", launch.program, launch.entry, launch.local.empty() ? "global" : "local",
                     fmt::join(launch.local.empty() ? launch.global : launch.local, " "));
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
