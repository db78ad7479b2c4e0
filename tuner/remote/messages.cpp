#include "tuner/remote/messages.hpp"

#include "core/os/process.hpp"

namespace hnstune {

void to_json(Json& out, const Request& value) {
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(HNSTUNE_JSON_TO, config, best_seconds, check, samples, timing))
  if (value.fresh) out["fresh"] = *value.fresh;
}

void from_json(const Json& in, Request& value) {
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(HNSTUNE_JSON_FROM, config, best_seconds, check, samples, timing))
  if (in.contains("fresh")) value.fresh = in["fresh"].get<Shape>();
}

namespace remote {

HNSTUNE_DEFINE_JSON(KernelId, name, spec, hash)
HNSTUNE_DEFINE_JSON(ProblemId, kernel, shape, seed)
HNSTUNE_DEFINE_JSON(MeasureDevice, suite, known)
HNSTUNE_DEFINE_JSON(TryUnit, unit, timed)
HNSTUNE_DEFINE_JSON(InspectKernel, kernel)
HNSTUNE_DEFINE_JSON(Examine, problem)
HNSTUNE_DEFINE_JSON(TimeHost, problem)
HNSTUNE_DEFINE_JSON(Evaluation, trial, damaged, over_group_limit)
HNSTUNE_DEFINE_JSON(Evaluate, problem, scenario, request, by_events, group_limit_binds)
HNSTUNE_DEFINE_JSON(Build, problem, config)
HNSTUNE_DEFINE_JSON(InspectPlan, problem, config)
HNSTUNE_DEFINE_JSON(Draft, text, guesses)
HNSTUNE_DEFINE_JSON(DraftSpec, file, folder, kernel, defines, include_folders)
HNSTUNE_DEFINE_JSON(TypeArguments, spec)
HNSTUNE_DEFINE_JSON(Envelope, task, ordinal, model, body, units)
HNSTUNE_DEFINE_JSON(Note, kind, body, activity, status, text)

bool send_json(int channel, const Json& json) { return os::send_frame(channel, Json::to_cbor(json)); }

std::optional<Json> receive_json(int channel) {
  const auto frame = os::receive_frame(channel);
  if (!frame) return std::nullopt;
  Json json = Json::from_cbor(*frame, true, false);
  if (json.is_discarded()) return std::nullopt;
  return json;
}

}  // namespace remote
}  // namespace hnstune
