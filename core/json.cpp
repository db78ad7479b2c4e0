#include "core/json.hpp"

#include "core/error.hpp"

void nlohmann::adl_serializer<hnstune::Value>::to_json(json& out, const hnstune::Value& value) {
  std::visit(
      [&]<class T>(const T& held) {
        if constexpr (std::is_same_v<T, hnstune::List>) {
          out = *held;
        } else {
          out = held;
        }
      },
      static_cast<const hnstune::Value::variant&>(value));
}

void nlohmann::adl_serializer<hnstune::Value>::from_json(const json& in, hnstune::Value& value) {
  if (in.is_boolean()) {
    value = in.get<bool>();
  } else if (in.is_number_integer()) {
    value = in.get<int64_t>();
  } else if (in.is_number()) {
    value = in.get<double>();
  } else if (in.is_array()) {
    value = hnstune::make_list(in.get<std::vector<hnstune::Value>>());
  } else {
    value = in.get<std::string>();
  }
}

namespace hnstune {

void to_json(Json& out, const Outcome& value) { out = to_string(value); }
void from_json(const Json& in, Outcome& value) { value = parse_outcome(in.get<std::string>()); }
void to_json(Json& out, const Scenario& value) { out = to_string(value); }
void from_json(const Json& in, Scenario& value) { value = parse_scenario(in.get<std::string>()); }

HNSTUNE_DEFINE_JSON(DeviceInfo, name, platform, vendor, driver, board, type, compute_units, max_work_group,
                    max_work_items, local_bytes, constant_bytes, global_bytes, max_allocation, cache_bytes,
                    preferred_long_width, warp, warp_source, group_multiple, int64, unified_memory, extensions, units)
HNSTUNE_DEFINE_JSON(Runtime, file, library)
HNSTUNE_DEFINE_JSON(Instance, info, index, host, uuid, runtime, ordinal, unusable)
HNSTUNE_DEFINE_JSON(TransferRates, upload, download, verdict, evidence)
HNSTUNE_DEFINE_JSON(IdlePlatform, name, version, library)
HNSTUNE_DEFINE_JSON(HostSurvey, devices, idle_platforms)
HNSTUNE_DEFINE_JSON(CacheLevel, bytes, latency, bandwidth)
HNSTUNE_DEFINE_JSON(Measured, suites, spread, events_trusted, bandwidth, stream, cache_curve, update_curve,
                    latency_curve, caches, cache_bytes, kernel_seconds, peaks, matrix_peaks, warp, popcounts,
                    popcount_bits, units, local_bandwidth, image_bandwidth, local_atomics, global_atomics,
                    launch_seconds, build_seconds, preferred_multiple, transfers)
NLOHMANN_JSON_SERIALIZE_ENUM(Bound::Kind, {{Bound::Kind::memory, "memory"},
                                           {Bound::Kind::operations, "operations"},
                                           {Bound::Kind::transfer, "transfer"},
                                           {Bound::Kind::launch, "launch"}})
HNSTUNE_DEFINE_JSON(Bound, ceiling, kind, amount, rate)
HNSTUNE_DEFINE_JSON(Trial, config, outcome, samples, cause, checked, clock, build_seconds, run, sequence)
HNSTUNE_DEFINE_JSON(Worth, parameter, value, share, alone, raced, low, high)
HNSTUNE_DEFINE_JSON(Effort, seconds, trials)
HNSTUNE_DEFINE_JSON(Fallback, plan, seconds, checked_sizes)
HNSTUNE_DEFINE_JSON(Outputs, config, size, outputs)
HNSTUNE_DEFINE_JSON(Rival, config, outcome, slowdown)

#define HNSTUNE_SNAPSHOT_MEMBERS(action) \
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(action, instance, properties, failed_queries, kernels, memory_flags))

void to_json(Json& out, const Snapshot& value) { HNSTUNE_SNAPSHOT_MEMBERS(HNSTUNE_JSON_TO) }

void from_json(const Json& in, Snapshot& value) {
  HNSTUNE_SNAPSHOT_MEMBERS(HNSTUNE_JSON_FROM)
  value.instance.info.properties = std::make_shared<const Properties>(value.properties);
}

/// The members of a result that stand in its JSON under their own names.
#define HNSTUNE_RESULT_MEMBERS(action)                                                                                \
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(                                                                           \
      action, plan, default_plan, default_seconds, tie, uncertain, checked_sizes, fallbacks, rivals, sizes_cut_after, \
      out_of_time, checked, clock, weak_check, ceiling, ceiling_share, bounds, drift, trials, worth, baselines,       \
      effort, exhaustive, run, sequence, finished, spec, revoked, device_properties))

void to_json(Json& out, const Result& value) {
  const auto& [question, work, time] = std::tie(value.question, value.work, value.time);
  const bool timed = time.median > 0;
  out = {{"kernel", question.kernel},
         {"hash", question.hash},
         {"model", question.model},
         {"driver", question.driver},
         {"size", question.shape},
         {"scenario", question.scenario},
         {"config", value.plan.config},
         {"unit", work.unit},
         {"operation", work.operation},
         {"operations", work.operations},
         {"bytes", work.bytes},
         {"bytes_estimated", work.bytes_are_estimated},
         {"seconds", timed ? Json(time.median) : Json()},
         {"seconds_interval", timed ? Json{time.low, time.high} : Json()},
         {"rate", timed ? Json(value.rate()) : Json()},
         {"bytes_per_second", timed && work.bytes > 0 ? Json(value.bytes_per_second()) : Json()},
         {"speedup", timed && value.default_seconds > 0 ? Json(value.default_seconds / time.median) : Json()}};
  if (!question.setup.empty()) out["setup"] = question.setup;
  HNSTUNE_RESULT_MEMBERS(HNSTUNE_JSON_TO)
}

void from_json(const Json& in, Result& value) {
  value.question = {in.at("model"), in.at("driver"),   in.at("kernel"),      in.at("hash"),
                    in.at("size"),  in.at("scenario"), in.value("setup", "")};
  value.work = {in.at("unit"), in.at("operation"), in.at("operations"), in.at("bytes"),
                in.value("bytes_estimated", false)};
  value.time = {in.at("seconds"), in.at("seconds_interval").at(0), in.at("seconds_interval").at(1)};
  value.checked_sizes = {value.question.shape};
  HNSTUNE_RESULT_MEMBERS(HNSTUNE_JSON_FROM)
}

namespace {

void limit_depth(const Json& json, int levels_left) {
  if (!json.is_structured()) return;
  if (levels_left == 0) refuse("the JSON nests deeper than 32 levels");
  for (const Json& child : json) limit_depth(child, levels_left - 1);
}

}  // namespace

Json parse_untrusted(const std::string& text) {
  Json json = Json::parse(text, nullptr, true, true);
  limit_depth(json, 32);
  return json;
}

std::string dump(const Json& json, int indent) { return json.dump(indent, ' ', false, Json::error_handler_t::replace); }

}  // namespace hnstune
