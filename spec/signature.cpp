#include "spec/signature.hpp"

#include <cstring>
#include <set>

#include "opencl/interpreter.hpp"
#include "spec/launches.hpp"
#include "spec/step_scope.hpp"

namespace hnstune::spec {
namespace {

using Memory = Argument::Memory;

bool agrees(const Argument& argument, const Layout& taken, bool is_volatile) {
  const ScalarType given = argument.layout.type;
  const bool same_lane = given.bytes == taken.type.bytes && (given.kind == 'f') == (taken.type.kind == 'f');
  // Bytes stand for anything, OpenCL has no atomics on floats, and halves travel as shorts.
  const bool halves = given.bytes == 2 && taken.type.bytes == 2;
  if (argument.memory == Memory::scalar)
    return argument.layout.bytes() == taken.bytes() && (same_lane || halves || given.bytes == 1);
  if (argument.memory == Memory::local) return given.bytes == 1 || argument.layout.bytes() >= taken.type.bytes;
  return same_lane || halves || given.bytes == 1 || taken.type.bytes == 1 ||
         (is_volatile && given.bytes == taken.type.bytes);
}

std::string description(Memory memory, const std::string& type) {
  if (memory == Memory::sampler) return "a sampler";
  return std::array{"a scalar ", "a vector of ", "local memory of ", "an "}.at(static_cast<size_t>(memory)) + type;
}

/// What follows the argument's name in a complaint.
std::string argument_mismatch(const Compiler& compiler, const Argument& argument, const Declared& declared,
                              const std::string& entry, Scrutiny scrutiny) {
  const std::string given = argument.image ? std::string(argument.image->type().name) : argument.layout.name();
  bool fits = declared.memory == argument.memory && (!argument.image || given == declared.type);
  if (fits && argument.image && declared.is_write_only && argument.access == Access::read_only)
    return fmt::format("is ReadOnly, but {} writes it", entry);
  const bool has_numbers = argument.memory != Memory::image && argument.memory != Memory::sampler;
  if (fits && has_numbers && (scrutiny == Scrutiny::everything || argument.memory == Memory::scalar)) {
    const auto taken =
        scrutiny == Scrutiny::everything ? compiler.number_type(declared.type) : built_in_type(declared.type);
    if (!taken && scrutiny == Scrutiny::everything && argument.layout.is_struct() && declared.type != "void")
      return struct_mismatch(compiler, argument.layout, declared.type);
    fits = !taken || agrees(argument, *taken, declared.is_volatile);
  }
  if (fits) return {};
  return fmt::format("is {}, but {} takes {} there, as '{}'", description(argument.memory, given), entry,
                     description(declared.memory, declared.type), declared.name);
}

/// Returns why one of them has none.
std::string give_types(const Compiler& compiler, const cl::Kernel& kernel, Step& step) {
  const auto is_number = [](const hnstune::Argument& argument) { return argument.type == unknown_type; };
  if (std::none_of(step.arguments.begin(), step.arguments.end(), is_number)) return {};
  const std::vector<Declared> declared = declared_arguments(kernel).value_or(std::vector<Declared>{});
  for (size_t i = 0; i < step.arguments.size(); ++i) {
    hnstune::Argument& argument = step.arguments[i];
    if (!is_number(argument)) continue;
    const std::string subject = fmt::format("{}.Arguments[{}]: '{}' is a number", step.where, i, argument.name);
    if (i >= declared.size()) return subject + ", whose type the driver does not tell, so it must be a Scalar argument";
    const auto taken = declared[i].memory == Memory::scalar ? compiler.number_type(declared[i].type) : std::nullopt;
    if (!taken)
      return fmt::format("{}, but {} takes {} there", subject, step.name,
                         description(declared[i].memory, declared[i].type));
    std::tie(argument.type, argument.lanes) = std::tie(taken->type, taken->lanes);
  }
  return {};
}

std::string launch_mismatch(const Compiler& compiler, const Command& command, Step& step, const Arguments& arguments,
                            Scrutiny scrutiny) {
  const cl::Kernel kernel = compiler.session.kernel(compiler.source, compiler.options, command.entry);
  if (const size_t taken = kernel.getInfo<CL_KERNEL_NUM_ARGS>(); taken != command.operands.size())
    return fmt::format("{}: {} takes {} arguments, but the spec gives {}", step.where, command.entry, taken,
                       command.operands.size());
  const std::vector<Declared> declared = declared_arguments(kernel).value_or(std::vector<Declared>{});
  for (size_t i = 0; i < declared.size(); ++i) {
    const hnstune::Argument& given = command.operands[i].argument;
    const Argument* argument = find_argument(arguments, given.name);
    if (given.slice && declared[i].memory == Memory::vector) continue;  // A part may be read as any type.
    if (given.name == null_name && declared[i].memory != Memory::vector) {
      return fmt::format("{}.Arguments[{}] is null, but {} takes {} there", step.where, i, command.entry,
                         description(declared[i].memory, declared[i].type));
    }
    const std::string found =
        argument != nullptr ? argument_mismatch(compiler, *argument, declared[i], command.entry, scrutiny) : "";
    if (found.empty()) continue;
    const std::string passed = fmt::format("{}.Arguments[{}]", step.where, i);
    return fmt::format("{}: '{}' {}", step.where.ends_with(']') ? passed : argument->where, argument->name, found);
  }
  const std::string broken =
      scrutiny == Scrutiny::everything ? broken_group_requirement(compiler.session, kernel, command) : "";
  return broken.empty() ? give_types(compiler, kernel, step) : fmt::format("{}.LocalSize: {}", step.where, broken);
}

Schedule schedule_of(const Plan& plan, const Shape& shape) {
  try {
    return unroll(plan, as_values(shape));
  } catch (const Error& error) {
    throw LaunchRefused(error.what());
  }
}

}  // namespace

std::string struct_mismatch(const Compiler& compiler, const Layout& layout, const std::string& type) {
  std::vector<std::string> questions{"sizeof(*hnstune_it)"};
  std::vector<std::pair<std::string, size_t>> members;
  for (const Slot& slot : layout.slots) {
    if (slot.member < members.size()) continue;
    const std::string& name =
        members.emplace_back(slot.path.substr(1, slot.path.find_first_of(".[", 1) - 1), slot.offset).first;
    questions.push_back(fmt::format("(global char*)&hnstune_it->{} - (global char*)hnstune_it", name));
  }
  std::vector<uint32_t> told = compiler.evaluate(type, questions);
  if (told.empty()) told = compiler.evaluate(type, {questions[0]});
  for (size_t i = 1; i < told.size(); ++i) {
    const auto& [name, offset] = members[i - 1];
    if (told[i] != offset)
      return fmt::format("has {} at byte {}, but {} has it at byte {}", name, offset, type, told[i]);
  }
  if (told.empty() || told[0] == layout.bytes()) return {};
  return fmt::format("is a {}, but {} has {}", layout.name(), type, told[0]);
}

std::string find_mismatch(Session& session, Plan& plan, const Shape& shape, const Arguments& arguments,
                          Scrutiny scrutiny) {
  const Schedule schedule = schedule_of(plan, shape);
  std::map<std::string, Step*> launches;
  for_each_step(plan.steps, [&](Step& step) {
    if (step.kind == Step::Kind::launch) launches[step.where] = &step;
  });
  std::set<std::string> seen;
  for (const Command& command : schedule.commands) {
    std::string key = command.where;
    for (const Operand& operand : command.operands) key += '\n' + operand.argument.name;
    if (command.kind != Step::Kind::launch || !seen.insert(key).second) continue;
    const Compiler compiler{session, *plan.programs[command.program].source, schedule.options[command.program]};
    try {
      std::string found = launch_mismatch(compiler, command, *launches.at(command.where), arguments, scrutiny);
      if (!found.empty()) return found;
    } catch (const NoSuchKernel& missing) {
      if (scrutiny == Scrutiny::scalars) throw;
      return fmt::format("{}.KernelName:{}", command.where,
                         std::string_view(missing.what()).substr(std::strlen("error:")));
    }
  }
  try {
    if (plan.global.empty()) schedule_of(plan, shape);
  } catch (const LaunchRefused& refusal) {  // A number does not fit the type that it has now.
    if (scrutiny == Scrutiny::scalars) throw;
    return refusal.what();
  }
  return {};
}

void type_numbers(Session& session, Plan& plan, const Shape& shape) {
  const std::vector<std::string> options = schedule_of(plan, shape).options;
  for_each_step(plan.steps, [&](Step& step) {
    if (step.kind != Step::Kind::launch) return;
    const Compiler compiler{session, *plan.programs[step.program].source, options[step.program]};
    try {
      give_types(compiler, session.kernel(compiler.source, compiler.options, step.name), step);
    } catch (const BuildFailure&) {  // This configuration never takes the step.
    }
  });
}

}  // namespace hnstune::spec
