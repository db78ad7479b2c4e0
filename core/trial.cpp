#include "core/trial.hpp"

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

}  // namespace

std::string to_string(Outcome outcome) { return std::string(outcome_names.at(static_cast<size_t>(outcome))); }
std::string to_string(Scenario scenario) { return std::string(scenario_names.at(static_cast<size_t>(scenario))); }
Outcome parse_outcome(std::string_view name) { return parse_name<Outcome>(name, outcome_names); }
Scenario parse_scenario(std::string_view name) { return parse_name<Scenario>(name, scenario_names); }

std::string Question::id() const {
  return digest(
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}", model, driver, kernel, hash, to_string(shape), to_string(scenario)));
}

double Trial::seconds() const { return samples.empty() ? 0 : median(samples); }

}  // namespace hnstune
