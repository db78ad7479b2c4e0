// The JSON forms of plans, and of plans worked out for a size.
#include "core/error.hpp"
#include "core/json.hpp"

namespace hnstune {
namespace {

constexpr std::array access_names{"read_only", "write_only", "read_write", "scratch"};
constexpr std::array argument_kinds{"buffer", "scalar", "local"};
constexpr std::array step_kinds{"launch", "fill", "copy", "set", "while"};

template <class Enum, size_t Count>
const char* name_of(Enum value, const std::array<const char*, Count>& names) {
  return names.at(static_cast<size_t>(value));
}

template <class Enum, size_t Count>
Enum named(const Json& name, const std::array<const char*, Count>& names) {
  for (size_t i = 0; i < Count; ++i) {
    if (name == names[i]) return static_cast<Enum>(i);
  }
  refuse("A plan holds {}, which this hnstune does not know; upgrade it.", dump(name));
}

void add_unless_empty(Json& out, const char* key, const Rule& rule) {
  if (!rule.empty()) out[key] = rule;
}

}  // namespace

HNSTUNE_DEFINE_JSON(Program, options, size_defines)

void to_json(Json& out, const Buffer& value) {
  out = {{"name", value.name}, {"access", name_of(value.access, access_names)}};
  add_unless_empty(out, "bytes", value.bytes);
  add_unless_empty(out, "initial", value.initial);
}

void from_json(const Json& in, Buffer& value) {
  value = {in.at("name"), named<Access>(in.at("access"), access_names), in.value("bytes", ""), in.value("initial", "")};
}

void to_json(Json& out, const Argument& value) {
  out = {{"kind", name_of(value.kind, argument_kinds)}, {"name", value.name}};
  if (value.kind == Argument::Kind::scalar) out.update({{"type", value.type.name()}, {"lanes", value.lanes}});
  add_unless_empty(out, value.kind == Argument::Kind::local ? "bytes" : "value", value.value);
}

void from_json(const Json& in, Argument& value) {
  const auto kind = named<Argument::Kind>(in.at("kind"), argument_kinds);
  const auto type = scalar_type_named(in.value("type", "uint"));
  const size_t lanes = in.value("lanes", size_t{1});
  if (!type || lanes < 1 || lanes > 1 << 16) refuse("A plan's argument {} has no known type.", dump(in));
  value = {kind, in.at("name"), in.value(kind == Argument::Kind::local ? "bytes" : "value", ""), *type, lanes};
}

void to_json(Json& out, const Step& value) {
  out = {{"do", name_of(value.kind, step_kinds)}};
  add_unless_empty(out, "when", value.when);
  switch (value.kind) {
    case Step::Kind::set: return out.update({{"variable", value.name}, {"value", value.value}});
    case Step::Kind::loop: out["steps"] = value.steps; return;
    case Step::Kind::launch:
      out.update({{"program", value.program}, {"entry", value.name}, {"global", value.global}, {"local", value.local}});
      [[fallthrough]];
    default: out["arguments"] = value.arguments;
  }
}

void from_json(const Json& in, Step& value) {
  value.kind = named<Step::Kind>(in.at("do"), step_kinds);
  if (value.kind == Step::Kind::launch) in.at("entry").get_to(value.name);
  if (value.kind == Step::Kind::set) in.at("variable").get_to(value.name);
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(HNSTUNE_JSON_FROM, arguments, global, local, program, when, steps))
  value.value = in.value("value", "");
}

/// The members of a plan that stand in its JSON under their own names.
#define HNSTUNE_PLAN_MEMBERS(action)                                                                                  \
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(action, config, programs, memory, variables, steps, entry, global, local,  \
                                           local_bytes, constant_bytes, conditions, extensions, needs_int64, buffers, \
                                           in_place))

void to_json(Json& out, const Plan& value) {
  out = value.programs.empty() ? Program{} : value.programs[0];
  HNSTUNE_PLAN_MEMBERS(HNSTUNE_JSON_TO)
}

void from_json(const Json& in, Plan& value) {
  HNSTUNE_PLAN_MEMBERS(HNSTUNE_JSON_FROM)
  // The plans of 1.0.0 have one program, and no steps.
  if (value.programs.empty()) value.programs = {in.get<Program>()};
}

HNSTUNE_DEFINE_JSON(Launch, options, global, local, local_bytes, constant_bytes)

void to_json(Json& out, const Schedule& value) {
  out = {{"programs", value.options}, {"memory", Json::array()}, {"steps", Json::array()}};
  for (const Allocation& buffer : value.memory) {
    Json& listed =
        out["memory"].emplace_back(Json{{"name", buffer.name}, {"access", name_of(buffer.access, access_names)}});
    if (buffer.bytes > 0) listed["bytes"] = buffer.bytes;
    if (buffer.initial) listed["initial"] = *buffer.initial;
  }
  for (const Command& command : value.commands) {
    Json& step =
        out["steps"].emplace_back(Json{{"do", name_of(command.kind, step_kinds)}, {"arguments", Json::array()}});
    if (command.kind == Step::Kind::launch) {
      step.update({{"program", command.program},
                   {"entry", command.entry},
                   {"global", command.global},
                   {"local", command.local}});
    }
    for (const Operand& operand : command.operands) {
      Json& argument = step["arguments"].emplace_back(operand.argument);
      if (operand.bytes > 0) argument["bytes"] = operand.bytes;
      if (operand.value) argument["value"] = *operand.value;
    }
  }
}

}  // namespace hnstune
