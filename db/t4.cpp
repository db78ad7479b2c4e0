// Trials in the T4 results format, with the keys and words that autotuning_methodology reads.
#include <fmt/chrono.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "db/export.hpp"

namespace hnstune {
namespace {

std::string t4_timestamp(int64_t microseconds) {
  constexpr int64_t per_second = 1'000'000;
  return fmt::format("{:%Y-%m-%d %H:%M:%S}.{:06}+00:00", fmt::gmtime(std::time_t{microseconds / per_second}),
                     microseconds % per_second);
}

/// In milliseconds. Searching and checking are not timed apart, so they count under `framework`: whatever building and
/// the timed runs leave of the time since the run's trial before.
Json t4_times(const Trial& trial, int64_t previous_finished) {
  std::vector<double> runtimes = trial.samples;
  for (double& time : runtimes) time *= 1e3;
  const double compilation = trial.build_seconds * 1e3;
  const double benchmark = std::accumulate(runtimes.begin(), runtimes.end(), 0.0);
  const double elapsed = static_cast<double>(trial.finished - previous_finished) / 1e3;
  return {{"compilation", compilation},
          {"compilation_time", compilation},
          {"runtimes", runtimes},
          {"benchmark", benchmark},
          {"framework", std::max(elapsed - compilation - benchmark, 0.0)},
          {"search_algorithm", 0},
          {"validation", 0}};
}

/// The reader takes only Kernel Tuner's words in place of a time.
Json t4_measured_time(const Trial& trial) {
  if (trial.ok()) return trial.seconds() * 1e3;
  return trial.outcome == Outcome::build_failed ? "CompilationFailedConfig" : "RuntimeFailedConfig";
}

}  // namespace

void export_t4(const Database& database, const DeviceInfo& device, const std::vector<T4Search>& searches,
               const TextSink& sink) {
  const std::array invalidity{"correct", "correctness", "compile", "runtime", "runtime", "timeout", "runtime"};
  const Json metadata{{"timeunit", "milliseconds"}, {"device", device.title()}, {"driver", device.driver}};
  JsonList rows({{"schema_version", "1.0.0"}, {"metadata", metadata}}, "results", 1, sink);
  for (const T4Search& search : searches) {
    std::map<std::string, int64_t> finished_by_run;
    database.each_trial(search.question, [&](const Trial& trial) {
      int64_t& previous_finished = finished_by_run.try_emplace(trial.run, trial.finished).first->second;
      const Json time{{"name", "time"}, {"value", t4_measured_time(trial)}, {"unit", "ms"}};
      rows.add({{"timestamp", t4_timestamp(trial.finished)},
                {"configuration", trial.config},
                {"objectives", {"time"}},
                {"times", t4_times(trial, previous_finished)},
                {"invalidity", invalidity.at(static_cast<size_t>(trial.outcome))},
                {"correctness", trial.ok() ? 1 : 0},
                {"measurements", Json::array({time})},
                {"outcome", trial.outcome},
                {"clock", trial.clock},
                {"kernel", search.question.kernel},
                {"size", search.question.shape},
                {"scenario", search.question.scenario},
                {"checked", trial.checked},
                {"weak_check", search.weak_check}});
      previous_finished = trial.finished;
    });
  }
  rows.finish();
}

}  // namespace hnstune
