// One candidate's evaluation, and the question that it helps to answer.
#pragma once

#include <array>
#include <optional>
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
  /// Where `hash` is only of the programs, so that sizes can be tuned one by one: the hash of the rest, data included.
  /// For a built-in kernel, that of its variants.
  std::string setup;

  /// A built-in kernel's result without a setup has not met the variants, and is right beside any of them.
  [[nodiscard]] bool holds_for(const std::string& current_setup) const {
    return setup.empty() || setup == current_setup;
  }

  /// Both hashes as one text.
  [[nodiscard]] std::string version() const;
  [[nodiscard]] std::string id() const;
  bool operator==(const Question&) const = default;
};

/// "hns-add, resident, n=4096"
std::string heading(const Question& question);
/// "12 ok, 1 wrong"
std::string outcome_counts(const std::map<std::string, int64_t>& counts);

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
  int64_t finished = 0;      ///< microseconds since 1970, in a trial that was read from the database
  double ahead_seconds = 0;  ///< its share of the time in which several were prepared at once; not stored

  [[nodiscard]] bool ok() const { return outcome == Outcome::ok; }
  /// The median sample, or zero without any.
  [[nodiscard]] double seconds() const;
  /// The sample that stalls have added least to.
  [[nodiscard]] double fastest() const;
};

enum class Timing {
  usual,
  exact,         ///< all its samples, however slow it is
  rough,         ///< only enough to tell whether it should race
  rough_or_none  ///< the same, and a hopeless run is not waited for
};

/// What to do with a candidate.
struct Request {
  static constexpr int usual_samples = 9;
  /// A run of this length hardly depends on what ran before it.
  static constexpr double long_run_seconds = 0.01;

  Config config;
  double best_seconds = 0;  ///< what it must come near to deserve many samples; zero for no rival
  bool check = true;
  int samples = usual_samples;  ///< at most; zero only checks
  /// Fresh inputs of this shape, in place of those that the search uses.
  std::optional<Shape> fresh;
  Timing timing = Timing::usual;

  [[nodiscard]] bool is_rough() const { return timing == Timing::rough || timing == Timing::rough_or_none; }
  [[nodiscard]] bool may_give_up() const { return timing == Timing::rough_or_none && best_seconds > 0; }
};

/// How a trial's cause starts when a small part of its work showed that the whole is not worth waiting for.
inline constexpr std::string_view given_up = "given up";
/// How it ends when a hopeless run was stopped, before the leader's time.
inline constexpr std::string_view stopped_early = ", and was stopped, since the leader takes ";

/// Whose fault a failure is. It is read from the cause, which is all that a stored trial has.
enum class Blame {
  candidate,
  unclear,  ///< a deadline or the driver's resources, which load may explain
  kill,     ///< from outside
  full_disk
};
Blame blame_for(const Trial& failure);

/// Without the valid trials that were timed on another clock, which cannot be ranked with the rest. Without a `clock`,
/// the last one's stands.
std::vector<Trial> on_one_clock(std::vector<Trial> trials, std::string clock = "");

}  // namespace hnstune
