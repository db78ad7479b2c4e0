// The JSON forms of plans, and of plans worked out for a size.
#include "core/error.hpp"
#include "core/json.hpp"

namespace hnstune {
namespace {

constexpr std::array access_names{"read_only", "write_only", "read_write", "scratch"};
constexpr std::array argument_kinds{"buffer", "scalar", "local", "sampler"};
constexpr std::array step_kinds{"launch", "fill", "copy", "set", "while", "for"};
constexpr std::array filter_names{"nearest", "linear"};
constexpr std::array addressing_names{"none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"};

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

ScalarType type_in(const Json& in) {
  const std::string name = in.value("type", "uint");
  const auto type = name == unknown_type.name() ? unknown_type : scalar_type_named(name);
  if (!type) refuse("A plan's {} has no known type.", dump(in));
  return *type;
}

template <class Size>
void add_image(Json& out, const std::optional<Image<Size>>& image) {
  if (!image) return;
  const PixelFormat& format = image->format;
  out["image"] = {{"size", image->size},
                  {"type", format.channel.name()},
                  {"channels", format.channels},
                  {"normalized", format.normalized}};
  add_unless_empty(out["image"], "order", format.unusual_order);
  add_unless_empty(out["image"], "image_type", image->unusual_type);
}

}  // namespace

void to_json(Json& out, const Program& value) {
  out = {{"options", value.options}, {"size_defines", value.size_defines}};
  add_unless_empty(out, "file", value.file);
  add_unless_empty(out, "digest", value.digest);
}

void from_json(const Json& in, Program& value) {
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(HNSTUNE_JSON_FROM, options, size_defines, file, digest))
}

void to_json(Json& out, const Member& value) {
  out = {{"offset", value.offset}, {"type", value.type.name()}, {"value", value.value}};
}

void from_json(const Json& in, Member& value) { value = {in.at("offset"), type_in(in), in.at("value")}; }

void to_json(Json& out, const Buffer& value) {
  out = {{"name", value.name}, {"access", name_of(value.access, access_names)}};
  add_unless_empty(out, "bytes", value.bytes);
  add_unless_empty(out, "initial", value.initial);
  add_image(out, value.image);
}

void from_json(const Json& in, Buffer& value) {
  value = {in.at("name"), named<Access>(in.at("access"), access_names), in.value("bytes", ""), in.value("initial", "")};
  if (!in.contains("image")) return;
  const Json& image = in["image"];
  value.image = {image.at("size"),
                 {type_in(image), image.at("channels"), image.at("normalized"), image.value("order", "")},
                 image.value("image_type", "")};
  if (value.image->size.empty() || value.image->size.size() > 3) refuse("A plan's {} has no 1 to 3 axes.", dump(in));
}

HNSTUNE_DEFINE_JSON(Slice, offset, bytes)

void to_json(Json& out, const Argument& value) {
  out = {{"kind", name_of(value.kind, argument_kinds)}, {"name", value.name}};
  if (value.kind == Argument::Kind::scalar) out.update({{"type", value.type.name()}, {"lanes", value.lanes}});
  add_unless_empty(out, value.kind == Argument::Kind::local ? "bytes" : "value", value.value);
  if (!value.members.empty()) out["members"] = value.members;
  if (value.slice) out["slice"] = *value.slice;
  if (value.kind != Argument::Kind::sampler) return;
  out.update({{"filter", name_of(value.sampler.filter, filter_names)},
              {"addressing", name_of(value.sampler.addressing, addressing_names)},
              {"normalized", value.sampler.normalized}});
}

void from_json(const Json& in, Argument& value) {
  const auto kind = named<Argument::Kind>(in.at("kind"), argument_kinds);
  value = {kind, in.at("name"), in.value(kind == Argument::Kind::local ? "bytes" : "value", ""), type_in(in),
           in.value("lanes", size_t{1})};
  HNSTUNE_JSON_FROM(members)
  if (kind == Argument::Kind::buffer && in.contains("slice")) value.slice = in["slice"].get<Slice>();
  const size_t bytes = value.type.bytes * value.lanes;
  const auto sticks_out = [&](const Member& m) { return m.offset >= bytes || m.type.bytes > bytes - m.offset; };
  if (value.lanes < 1 || value.lanes > 1 << 16 || std::any_of(value.members.begin(), value.members.end(), sticks_out) ||
      (!value.members.empty() && !value.value.empty()))
    refuse("A plan's argument {} has no known type.", dump(in));
  if (kind != Argument::Kind::sampler) return;
  value.sampler = {named<Sampler::Filter>(in.at("filter"), filter_names),
                   named<Sampler::Addressing>(in.at("addressing"), addressing_names), in.at("normalized")};
}

HNSTUNE_DEFINE_JSON(Start, offset, element_bytes)

void to_json(Json& out, const Step& value) {
  out = {{"do", name_of(value.kind, step_kinds)}};
  add_unless_empty(out, "when", value.when);
  switch (value.kind) {
    case Step::Kind::set: return out.update({{"variable", value.name}, {"value", value.value}});
    case Step::Kind::each: out.update({{"variable", value.name}, {"value", value.value}}); [[fallthrough]];
    case Step::Kind::loop: out["steps"] = value.steps; return;
    case Step::Kind::launch:
      out.update({{"program", value.program}, {"entry", value.name}, {"global", value.global}, {"local", value.local}});
      if (!value.offset.empty()) out["global_offset"] = value.offset;
      [[fallthrough]];
    default: out["arguments"] = value.arguments;
  }
  if (!value.value.empty()) out.update({{"count", value.value}, {"starts", value.starts}});
}

void from_json(const Json& in, Step& value) {
  value.kind = named<Step::Kind>(in.at("do"), step_kinds);
  if (value.kind == Step::Kind::launch) in.at("entry").get_to(value.name);
  if (value.kind == Step::Kind::set || value.kind == Step::Kind::each) in.at("variable").get_to(value.name);
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(HNSTUNE_JSON_FROM, arguments, global, local, program, when, steps, starts))
  value.value = in.value("value", in.value("count", ""));
  value.offset = in.value("global_offset", std::vector<Rule>{});
  if (!value.offset.empty() && value.offset.size() != value.global.size())
    refuse("A plan's {} has no offset for each axis.", dump(in));
  if (value.kind != Step::Kind::fill && value.kind != Step::Kind::copy) return;
  if (in.contains("bytes")) {  // A count of single bytes, from the start.
    value.value = in["bytes"];
    value.starts.resize(value.buffer_count());
  }
  const auto is_odd = [](const Start& start) { return start.element_bytes < 1 || start.element_bytes > 1 << 16; };
  const size_t starts = value.value.empty() ? 0 : value.buffer_count();
  if (value.arguments.size() != 2 || value.starts.size() != starts || std::ranges::any_of(value.starts, is_odd))
    refuse("A plan's {} is no valid fill or copy.", dump(in));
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

void to_json(Json& out, const Launch& value) {
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(HNSTUNE_JSON_TO, options, global, local, local_bytes, constant_bytes, entry))
  if (!value.offset.empty()) out["global_offset"] = value.offset;
}

void to_json(Json& out, const Schedule& value) {
  out = {{"programs", value.options}, {"memory", Json::array()}, {"steps", Json::array()}};
  for (const Allocation& buffer : value.memory) {
    Json& listed =
        out["memory"].emplace_back(Json{{"name", buffer.name}, {"access", name_of(buffer.access, access_names)}});
    if (buffer.bytes > 0) listed["bytes"] = buffer.bytes;
    if (buffer.initial) listed["initial"] = *buffer.initial;
    add_image(listed, buffer.image);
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
    if (!command.offset.empty()) step["global_offset"] = command.offset;
    if (command.extent.bytes > 0) step["bytes"] = command.extent.bytes;
    if (command.extent.has_offset()) step["offsets"] = command.extent.offsets;
    for (const Operand& operand : command.operands) {
      Json& argument = step["arguments"].emplace_back(operand.argument);
      if (operand.bytes > 0) argument["bytes"] = operand.bytes;
      if (operand.argument.slice) argument["slice"] = {{"offset", operand.offset}, {"bytes", operand.bytes}};
      if (operand.value) argument["value"] = *operand.value;
    }
  }
}

}  // namespace hnstune
