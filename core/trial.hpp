// One candidate's evaluation, and the question that it helps to answer.
#pragma once

#include <array>
#include <string_view>

#include "core/shape.hpp"
#include "core/value.hpp"

namespace hnstune {

enum class Outcome { ok, wrong, build_failed, launch_failed, crashed, timeout, implausible };
inline constexpr std::array<std::string_view, 7> outcome_names{"ok",      "wrong",   "build_failed", "launch_failed",
                                                               "crashed", "timeout", "implausible"};

enum class Scenario { resident, roundtrip };
inline constexpr std::array<std::string_view, 2> scenario_names{"resident", "roundtrip"};

std::string to_string(Outcome outcome);
std::string to_string(Scenario scenario);
Outcome parse_outcome(std::string_view name);
Scenario parse_scenario(std::string_view name);

struct Question {
  std::string model, driver, kernel;
  std::string hash;  ///< of the kernel's source, options and definition
  Shape shape;
  Scenario scenario = Scenario::resident;

  [[nodiscard]] std::string id() const;
};

struct Trial {
  Config config;
  Outcome outcome = Outcome::ok;
  std::vector<double> samples;  ///< seconds
  std::string cause;            ///< of a failure
  std::string checked;          ///< what the output was compared with
  std::string clock;            ///< events or host
  double build_seconds = 0;
  std::string run;  ///< with `sequence`, the trial's key once it is stored
  int64_t sequence = 0;
  int64_t local_bytes = 0;  ///< that the driver says the kernel took; not stored with the trial
  int64_t finished = 0;     ///< microseconds since 1970, in a trial that was read from the database

  [[nodiscard]] bool ok() const { return outcome == Outcome::ok; }
  /// The median sample, or zero without any.
  [[nodiscard]] double seconds() const;
};

}  // namespace hnstune
