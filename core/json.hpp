// The JSON forms of the core types, shared by the worker protocol, the database, exports and --json.
#pragma once

#include <nlohmann/json.hpp>

#include "core/control.hpp"
#include "core/measured.hpp"
#include "core/result.hpp"
#include "core/schedule.hpp"

/// Values are variants, which the library would otherwise try to convert by itself.
template <>
struct nlohmann::adl_serializer<hnstune::Value> {
  static void to_json(json& out, const hnstune::Value& value);
  static void from_json(const json& in, hnstune::Value& value);
};

namespace hnstune {

using Json = nlohmann::json;

#define HNSTUNE_DECLARE_JSON(Type)            \
  void to_json(Json& out, const Type& value); \
  void from_json(const Json& in, Type& value)  // NOLINT(bugprone-macro-parentheses): it is a type

HNSTUNE_DECLARE_JSON(Outcome);
HNSTUNE_DECLARE_JSON(Scenario);
HNSTUNE_DECLARE_JSON(DeviceInfo);
HNSTUNE_DECLARE_JSON(Instance);
HNSTUNE_DECLARE_JSON(Snapshot);
HNSTUNE_DECLARE_JSON(IdlePlatform);
HNSTUNE_DECLARE_JSON(HostSurvey);
HNSTUNE_DECLARE_JSON(Measured);
HNSTUNE_DECLARE_JSON(Argument);
HNSTUNE_DECLARE_JSON(Plan);
HNSTUNE_DECLARE_JSON(Trial);
HNSTUNE_DECLARE_JSON(Outputs);
HNSTUNE_DECLARE_JSON(Rival);
HNSTUNE_DECLARE_JSON(Result);
void to_json(Json& out, const Launch& value);
void to_json(Json& out, const Schedule& value);

/// Defines both conversions for a struct from its members' names. A missing key leaves the member as it is.
#define HNSTUNE_JSON_TO(member) out[#member] = value.member;
#define HNSTUNE_JSON_FROM(member) \
  if (in.contains(#member)) in.at(#member).get_to(value.member);
#define HNSTUNE_DEFINE_JSON(Type, ...)                                        \
  void to_json(Json& out, const Type& value) {                                \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(HNSTUNE_JSON_TO, __VA_ARGS__))   \
  }                                                                           \
  void from_json(const Json& in, Type& value) { /* NOLINT(*-parentheses) */   \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(HNSTUNE_JSON_FROM, __VA_ARGS__)) \
  }

/// Parses a user's file, comments allowed. Refuses nesting deep enough to overflow the stack when it is copied.
Json parse_untrusted(const std::string& text);
/// Drivers and compilers hand out bytes that are not UTF-8; those are replaced.
std::string dump(const Json& json, int indent = -1);

}  // namespace hnstune
