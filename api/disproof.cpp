#include "api/disproof.hpp"

#include "core/schedule.hpp"
#include "kernels/pairs/pairs.hpp"
#include "opencl/workload.hpp"
#include "tuner/search/reach.hpp"

namespace hnstune {
namespace {

/// With those of setups that have made way, since they may come back.
std::vector<Question> questions_of_program(const Database& database, const Question& example) {
  std::vector<Question> questions = database.questions({example.model, example.kernel});
  std::erase_if(questions, [&](const Question& question) { return question.hash != example.hash; });
  return questions;
}

/// A round trip adds its transfers. A spec's setups may also add macros, and so run another program.
bool runs(const Result& result, const Plan& plan, Config config) {
  const Question& question = result.question;
  // A built-in kernel's winner from before the variants lacks their parameters.
  if (result.spec.empty() && Pairs(config).is_plain())
    std::erase_if(config, [&](const auto& setting) { return !plan.config.contains(setting.first); });
  if (question.setup.empty() || result.spec.empty()) return with(plan.config, config) == plan.config;
  if (question.scenario == Scenario::roundtrip) config.emplace("buffers", buffers_of(plan.config));
  return config == plan.config;
}

}  // namespace

void withdraw(const Database& database, const Question& question, const std::vector<Config>& wrong) {
  if (wrong.empty()) return;
  for (const Question& other : questions_of_program(database, question)) {
    const bool is_hit = other.driver == question.driver && other.shape == question.shape &&
                        (other.scenario == question.scenario || question.scenario == Scenario::resident);
    auto result = is_hit ? database.result(other) : std::nullopt;
    if (!result) continue;
    const auto is_wrong = [&](const Plan& plan) {
      return std::ranges::any_of(wrong, [&](const Config& config) { return runs(*result, plan, config); });
    };
    const bool winner = !result->revoked && is_wrong(result->plan);
    const bool usual = result->default_seconds > 0 && is_wrong(result->default_plan);
    if (winner) result->revoked = true;
    if (usual) result->default_seconds = 0;
    if (winner || usual) database.amend(*result);
  }
}

void confine_disproved(const Database& database, const Question& tuned) {
  const std::vector<Question> questions = questions_of_program(database, tuned);
  std::vector<std::pair<Shape, Config>> faults;
  for (const Question& question : questions) {
    if (question.driver != tuned.driver || question.scenario != Scenario::resident) continue;
    std::map<Config, Outcome> latest;
    for (const Trial& trial : database.trials(question)) latest[trial.config] = trial.outcome;
    for (const auto& [config, outcome] : latest) {
      if (outcome == Outcome::wrong) faults.emplace_back(question.shape, config);
    }
  }
  if (faults.empty()) return;
  for (const Question& question : questions) {
    auto result = database.result(question);
    if (!result) continue;
    bool changed = false;
    const auto confine = [&](Plan& plan, const std::vector<Shape>& checked) {
      const auto disproves = [&](const auto& fault) {
        return runs(*result, plan, fault.second) && broken_rule(plan, fault.first).empty() &&
               std::find(checked.begin(), checked.end(), fault.first) == checked.end();
      };
      if (std::none_of(faults.begin(), faults.end(), disproves)) return;
      plan.conditions.push_back(only_at(checked));
      changed = true;
    };
    confine(result->plan, result->checked_sizes);
    confine(result->default_plan, {question.shape});
    for (Fallback& fallback : result->fallbacks) confine(fallback.plan, fallback.checked_sizes);
    if (changed) database.amend(*result);
  }
}

}  // namespace hnstune
