#include "api/complaints.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace hnstune {

std::map<std::string, int64_t> count_outcomes(const Ledger& ledger) {
  std::map<std::string, int64_t> counts;
  for (const auto& [config, trial] : ledger.trials()) ++counts[to_string(trial.outcome)];
  return counts;
}

std::string why_no_winner(const Verdict& verdict, const Config& usual, const std::string& where) {
  const auto& trials = verdict.ledger.trials();
  const auto telling = trials.contains(usual) ? trials.find(usual) : trials.begin();
  const std::string cause = trials.empty() ? "none fits the device" : telling->second.cause;
  if (verdict.nothing_builds) {
    return fmt::format(
        "None of {} unlike configurations of {} builds, so the search is given up; mend the source, or give a Default "
        "that builds. The compiler says: {}",
        trials.size(), where, cause);
  }
  return fmt::format("No configuration of {} is valid ({}); 'hnstune trials' has the causes, of which one is: {}",
                     where, outcome_counts(count_outcomes(verdict.ledger)), cause);
}

void warn_of_search(const Verdict& verdict, const Result& result, const Notify& warn) {
  const std::string& kernel = result.question.kernel;
  std::vector<const Trial*> wrong;
  std::vector<const Trial*> failed;
  for (const auto& [config, trial] : verdict.ledger.trials()) {
    if (!trial.ok() && !trial.cause.starts_with(given_up) && trial.cause.find(stopped_early) == std::string::npos)
      (trial.outcome == Outcome::wrong ? wrong : failed).push_back(&trial);
  }
  const size_t all = verdict.ledger.trials().size();
  const auto tell = [&](const std::vector<const Trial*>& some, const char* what) {
    warn(fmt::format("{} of {} candidates for {} {}, such as {}: {}. 'hnstune trials' has them all.", some.size(), all,
                     kernel, what, to_string(some[0]->config), first_line(some[0]->cause)));
  };
  if (!wrong.empty()) tell(wrong, "gave a wrong result");
  if (2 * failed.size() > all) tell(failed, "failed to build or run");
  if (result.has_drifted()) {
    warn(fmt::format(
        "The device's speed drifted while {} was searched: the time of one configuration changed by {:+.0f}%. "
        "If it was throttling or busy, tune again with --force.",
        kernel, 100 * result.drift));
  }
}

}  // namespace hnstune
