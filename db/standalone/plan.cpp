#include "db/standalone/plan.hpp"

#include <algorithm>
#include <cmath>

#include "core/expression.hpp"
#include "core/schedule.hpp"
#include "core/text.hpp"

namespace hnstune::standalone {
namespace {

template <class Enum>
const char* constant(Enum value, std::initializer_list<const char*> names) {
  return names.begin()[static_cast<size_t>(value)];
}

std::string pixel_format(const PixelFormat& format) {
  const ScalarType channel = format.channel;
  const bool is_signed = channel.kind == 'i';
  const char* family = format.normalized ? (is_signed ? "SNORM" : "UNORM") : (is_signed ? "SIGNED" : "UNSIGNED");
  const std::string type = channel.kind != 'f'  ? fmt::format("CL_{}_INT{}", family, 8 * channel.bytes)
                           : channel.bytes == 2 ? "CL_HALF_FLOAT"
                                                : "CL_FLOAT";
  return braces({fmt::format("{:#x}", format.order().code), type});
}

const char* buffer_flags(const std::string& strategy) {
  if (strategy == "alloc_host_ptr" || strategy == "pinned") return "CL_MEM_ALLOC_HOST_PTR";
  if (strategy == "use_host_ptr" || strategy == "registered") return "CL_MEM_USE_HOST_PTR";
  return strategy == "copy_host_ptr" ? "CL_MEM_COPY_HOST_PTR" : "0";
}

/// The bytes of each scalar that an application may set; zero where kernels disagree on them.
void add_scalars(const std::vector<Step>& steps, std::map<std::string, size_t>& scalars) {
  for (const Step& step : steps) {
    add_scalars(step.steps, scalars);
    for (const Argument& argument : step.arguments) {
      if (argument.kind != Argument::Kind::scalar) continue;
      const size_t bytes = argument.type.bytes * argument.lanes;
      if (scalars.emplace(argument.name, bytes).first->second != bytes) scalars[argument.name] = 0;
    }
  }
}

class PlanWriter {
 public:
  PlanWriter(Tables& tables, const Plan& plan, const std::vector<std::string>& sizes)
      : tables_(tables), translate_(plan, sizes) {}

  std::string rule(const Rule& rule) { return rule.empty() ? "NULL" : tables_.text(translate_(rule)); }

  template <class Pairs>
  std::string named_rules(const Pairs& pairs) {
    return tables_.list("hnstune_tuned_pair", pairs, [&](const auto& pair) {
      return braces({tables_.text(pair.first), rule(pair.second)});
    });
  }

  std::string program(const Program& program) {
    const bool has_digest =
        program.digest.size() == 16 && program.digest.find_first_not_of("0123456789abcdef") == std::string::npos;
    return braces({tables_.text(program.options), named_rules(program.size_defines), tables_.text(program.file),
                   has_digest ? "0x" + program.digest : "0"});
  }

  std::string buffer(const Buffer& buffer) {
    return braces({tables_.text(buffer.name),
                   constant(buffer.access, {"HNSTUNE_TUNED_READ_ONLY", "HNSTUNE_TUNED_WRITE_ONLY",
                                            "HNSTUNE_TUNED_READ_WRITE", "HNSTUNE_TUNED_SCRATCH"}),
                   rule(buffer.bytes), rule(buffer.initial), buffer.image ? rules(buffer.image->size) : rules({}),
                   buffer.image ? pixel_format(buffer.image->format) : "{0, 0}",
                   fmt::format("{:#x}", buffer.image ? buffer.image->type().code : 0)});
  }

  std::string steps(const std::vector<Step>& steps) {
    return tables_.list("hnstune_tuned_step", steps, [&](const Step& each) { return step(each); });
  }

  std::string step(const Step& step) {
    const auto start = [&](const Start& each) { return braces({rule(each.offset), each.element_bytes}); };
    return braces(
        {constant(step.kind, {"HNSTUNE_TUNED_LAUNCH", "HNSTUNE_TUNED_FILL", "HNSTUNE_TUNED_COPY", "HNSTUNE_TUNED_SET",
                              "HNSTUNE_TUNED_WHILE", "HNSTUNE_TUNED_EACH"}),
         tables_.text(step.name), step.program, rule(step.when), rule(step.value),
         tables_.list("hnstune_tuned_start", step.starts, start), rules(step.global), rules(step.local),
         rules(step.offset),
         tables_.list("hnstune_tuned_argument", step.arguments, [&](const Argument& each) { return argument(each); }),
         steps(step.steps)});
  }

 private:
  std::string rules(const std::vector<Rule>& rules) {
    return tables_.list("hnstune_tuned_rule", rules, [&](const Rule& each) { return rule(each); });
  }

  std::string argument(const Argument& argument) {
    const bool is_scalar = argument.kind == Argument::Kind::scalar;
    const bool is_plain = is_scalar && !argument.value.empty();
    const auto member = [&](const Member& member) {
      return braces({member.offset, is_plain ? argument.lanes : 1, fmt::format("'{}'", member.type.kind),
                     member.type.bytes, rule(member.value)});
    };
    const Slice slice = argument.slice.value_or(Slice{});
    const Sampler& sampler = argument.sampler;
    const std::string sampling =
        fmt::format("{:d}, CL_ADDRESS_{}, CL_FILTER_{}", sampler.normalized,
                    constant(sampler.addressing, {"NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"}),
                    constant(sampler.filter, {"NEAREST", "LINEAR"}));
    return braces(
        {constant(argument.kind,
                  {"HNSTUNE_TUNED_BUFFER", "HNSTUNE_TUNED_SCALAR", "HNSTUNE_TUNED_LOCAL", "HNSTUNE_TUNED_SAMPLER"}),
         tables_.text(argument.name), is_scalar ? "NULL" : rule(argument.value),
         is_scalar ? argument.type.bytes * argument.lanes : 0,
         tables_.list("hnstune_tuned_member",
                      is_plain ? std::vector{Member{0, argument.type, argument.value}} : argument.members, member),
         argument.kind == Argument::Kind::sampler ? sampling : "0, 0, 0", rule(slice.offset), rule(slice.bytes)});
  }

  Tables& tables_;
  RuleTranslator translate_;
};

Rule number_rule(const Value& value) {
  if (const auto* real = std::get_if<double>(&value))
    return std::isinf(*real) ? fmt::format("float('{}')", *real) : to_string(value);
  return std::to_string(as_integer(value));
}

std::vector<Rule> number_rules(const std::vector<int64_t>& numbers) {
  std::vector<Rule> rules(numbers.size());
  std::transform(numbers.begin(), numbers.end(), rules.begin(), number_rule);
  return rules;
}

Step step_of(const Command& command) {
  Step step{command.kind,   command.entry, {}, number_rules(command.global), number_rules(command.local),
            command.program};
  step.offset = number_rules(command.offset);
  const Extent& extent = command.extent;
  if (extent.bytes > 0) step.value = number_rule(extent.bytes);
  for (size_t i = 0; extent.bytes > 0 && i < step.buffer_count(); ++i)
    step.starts.push_back({number_rule(extent.offsets.at(i))});
  for (const Operand& operand : command.operands) {
    Argument& argument = step.arguments.emplace_back(operand.argument);
    if (argument.kind == Argument::Kind::local) argument.value = std::to_string(operand.bytes);
    if (argument.slice) argument.slice = {std::to_string(operand.offset), std::to_string(operand.bytes)};
    if (operand.value && argument.members.empty()) argument.value = number_rule(*operand.value);
    for (size_t i = 0; i < argument.members.size(); ++i)
      argument.members[i].value = number_rule(std::get<List>(*operand.value)->at(i));
  }
  return step;
}

/// Steps that never run, and only keep the names of the scalars known.
Step scalars_of(const std::vector<Step>& steps) {
  Step kept{.kind = Step::Kind::loop, .when = "0"};
  for (const Step& step : steps) {
    if (!step.steps.empty()) kept.steps.push_back(scalars_of(step.steps));
    for (const Argument& argument : step.arguments) {
      if (argument.kind == Argument::Kind::scalar)
        kept.arguments.push_back({argument.kind, argument.name, "", argument.type, argument.lanes});
    }
  }
  return kept;
}

}  // namespace

std::string write_plan(Tables& tables, const Plan& plan, const std::vector<std::string>& sizes) {
  PlanWriter writer(tables, plan, sizes);
  std::map<std::string, size_t> scalars;
  add_scalars(plan.steps, scalars);
  auto variables = plan.variables;
  std::erase_if(variables, [&](const auto& pair) { return std::count(sizes.begin(), sizes.end(), pair.first) > 0; });
  const auto parameter = [&](const auto& pair) {
    return braces({tables.text(pair.first), tables.text(to_string(pair.second))});
  };
  const std::string fields = braces(
      {tables.list("hnstune_tuned_pair", plan.config, parameter),
       tables.list("hnstune_tuned_program", plan.programs, [&](const Program& each) { return writer.program(each); }),
       tables.list("hnstune_tuned_memory", plan.memory, [&](const Buffer& each) { return writer.buffer(each); }),
       tables.list("hnstune_tuned_scalar", scalars,
                   [&](const auto& pair) {
                     return braces({tables.text(pair.first), pair.second});
                   }),
       writer.named_rules(variables), writer.steps(plan.steps), writer.step(plan.whole_launch({})),
       writer.rule(plan.local_bytes), writer.rule(plan.constant_bytes), tables.texts(plan.extensions),
       int{plan.needs_int64}, tables.text(plan.buffers), buffer_flags(plan.buffers), int{plan.in_place}});
  return tables.array("hnstune_tuned_plan", {fields});
}

std::string write_conditions(Tables& tables, const Plan& plan, const std::vector<std::string>& sizes) {
  const RuleTranslator translate({.config = plan.config}, sizes);
  std::string all;
  for (const Rule& condition : plan.conditions)
    all = all.empty() ? translate(condition) : fmt::format("(and {} {})", all, translate(condition));
  return all.empty() ? "NULL" : tables.text(all);
}

Plan worked_out(const Plan& plan, const Shape& shape) {
  const Launch launch = resolve(plan, shape);
  const Schedule schedule = unroll(plan, as_values(shape));
  Plan fixed = plan;
  fixed.variables.clear();
  fixed.conditions.clear();
  for (const auto& [name, amount] : shape) fixed.conditions.push_back(fmt::format("{} == {}", name, amount));
  for (size_t i = 0; i < fixed.programs.size(); ++i) {
    fixed.programs[i].options = schedule.options[i];
    fixed.programs[i].size_defines.clear();
  }
  for (size_t i = 0; i < fixed.memory.size(); ++i) {
    Buffer& buffer = fixed.memory[i];
    const Allocation& made = schedule.memory[i];
    if (!buffer.bytes.empty()) buffer.bytes = number_rule(made.bytes);
    if (made.initial) buffer.initial = std::to_string(*made.initial);
    if (made.image) buffer.image->size = number_rules(made.image->size);
  }
  fixed.steps.resize(schedule.commands.size());
  std::transform(schedule.commands.begin(), schedule.commands.end(), fixed.steps.begin(), step_of);
  if (!plan.steps.empty()) fixed.steps.push_back(scalars_of(plan.steps));
  if (!plan.global.empty()) {
    fixed.global = number_rules(launch.global);
    fixed.local = number_rules(launch.local);
  }
  fixed.local_bytes = number_rule(launch.local_bytes);
  fixed.constant_bytes = number_rule(launch.constant_bytes);
  return fixed;
}

}  // namespace hnstune::standalone
