// Trials in the T4 results format.
#include "db/export.hpp"

namespace hnstune {

std::string export_t4(const DeviceInfo& device, const std::vector<std::pair<Result, std::vector<Trial>>>& searches) {
  const std::array invalidity{"correct", "correctness", "compile", "runtime", "runtime", "timeout", "runtime"};
  Json rows = Json::array();
  for (const auto& [result, trials] : searches) {
    for (const Trial& trial : trials) {
      std::vector<double> runtimes = trial.samples;
      for (double& time : runtimes) time *= 1e3;
      const Json time = trial.ok() ? Json(trial.seconds() * 1e3) : Json(to_string(trial.outcome));
      rows.push_back({{"configuration", trial.config},
                      {"objectives", {"time"}},
                      {"times", {{"compilation_time", trial.build_seconds * 1e3}, {"runtimes", runtimes}}},
                      {"invalidity", invalidity.at(static_cast<size_t>(trial.outcome))},
                      {"correctness", trial.ok() ? 1 : 0},
                      {"measurements", Json::array({{{"name", "time"}, {"value", time}, {"unit", "ms"}}})},
                      {"kernel", result.question.kernel},
                      {"size", result.question.shape},
                      {"scenario", result.question.scenario},
                      {"checked", trial.checked},
                      {"weak_check", result.weak_check}});
    }
  }
  const Json metadata{{"timeunit", "milliseconds"}, {"device", device.title()}, {"driver", device.driver}};
  return dump({{"schema_version", "1.0.0"}, {"metadata", metadata}, {"results", rows}}, 1) + '\n';
}

}  // namespace hnstune
