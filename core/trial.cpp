#include "core/trial.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "core/error.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"

namespace hnstune {
namespace {

template <class Enum, size_t Count>
Enum parse_name(std::string_view name, const std::array<std::string_view, Count>& names) {
  for (size_t i = 0; i < Count; ++i) {
    if (names[i] == lower(name)) return static_cast<Enum>(i);
  }
  refuse("{} is none of {}.", excerpt(name), fmt::join(names, ", "));
}

/// A log with a line and a column may quote the user's own words.
bool points_into_source(std::string_view log) {
  const std::vector<std::string_view> pieces = split(log, ":");
  return std::adjacent_find(pieces.begin(), pieces.end(), [](std::string_view line, std::string_view column) {
           return parse_number<int>(line) && parse_number<int>(column);
         }) != pieces.end();
}

}  // namespace

std::string to_string(Outcome outcome) { return std::string(outcome_names.at(static_cast<size_t>(outcome))); }
std::string to_string(Scenario scenario) { return std::string(scenario_names.at(static_cast<size_t>(scenario))); }
Outcome parse_outcome(std::string_view name) { return parse_name<Outcome>(name, outcome_names); }
Scenario parse_scenario(std::string_view name) { return parse_name<Scenario>(name, scenario_names); }

std::string Question::version() const { return setup.empty() ? hash : hash + "+" + setup; }

std::string Question::id() const {
  return digest(
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}", model, driver, kernel, version(), to_string(shape), to_string(scenario)));
}

std::string heading(const Question& question) {
  return fmt::format("{}, {}{}{}", question.kernel, to_string(question.scenario), question.shape.empty() ? "" : ", ",
                     to_string(question.shape));
}

std::string outcome_counts(const std::map<std::string, int64_t>& counts) {
  std::vector<std::string> list;
  for (const std::string_view name : outcome_names) {
    if (const auto found = counts.find(std::string(name)); found != counts.end())
      list.push_back(fmt::format("{} {}", found->second, name));
  }
  return fmt::format("{}", fmt::join(list, ", "));
}

double Trial::seconds() const { return samples.empty() ? 0 : median(samples); }
double Trial::fastest() const { return samples.empty() ? 0 : *std::min_element(samples.begin(), samples.end()); }

Blame blame_for(const Trial& failure) {
  const auto says = [&](std::initializer_list<const char*> phrases) {
    return std::any_of(phrases.begin(), phrases.end(),
                       [&](const char* phrase) { return failure.cause.find(phrase) != std::string::npos; });
  };
  if (failure.outcome == Outcome::wrong) return Blame::candidate;
  if (says({"File too large", "No space left on device", "Disk quota exceeded", "(File size limit"}) &&
      !points_into_source(failure.cause))
    return Blame::full_disk;
  if (says({"(Killed)", "(Terminated)", "(Hangup)", "(Quit)", "(User defined signal", "(CPU time limit"}))
    return Blame::kill;
  switch (failure.outcome) {
    case Outcome::build_failed: return says({"error:"}) ? Blame::candidate : Blame::unclear;
    case Outcome::launch_failed:
      return says({"CL_OUT_OF", "ALLOCATION_FAILURE", "NOT_AVAILABLE"}) ? Blame::unclear : Blame::candidate;
    case Outcome::crashed: return says({"(Segmentation fault)"}) ? Blame::candidate : Blame::unclear;
    default: return failure.cause.starts_with(given_up) ? Blame::candidate : Blame::unclear;
  }
}

std::vector<Trial> on_one_clock(std::vector<Trial> trials, std::string clock) {
  const auto last = std::find_if(trials.rbegin(), trials.rend(), std::mem_fn(&Trial::ok));
  if (clock.empty() && last != trials.rend()) clock = last->clock;
  std::erase_if(trials, [&](const Trial& trial) { return trial.ok() && trial.clock != clock; });
  return trials;
}

}  // namespace hnstune
