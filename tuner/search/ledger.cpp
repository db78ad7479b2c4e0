#include "tuner/search/ledger.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

namespace hnstune {

void Ledger::enter(const Trial& trial) {
  trials_.insert_or_assign(trial.config, trial);
  if (fastest_.erase(trial.config) > 0) best_seconds_ = fastest_.empty() ? 0 : seconds(ranked()[0]);
  if (trial.ok()) note_time(trial.config, trial.fastest());
}

void Ledger::note_time(const Config& config, double seconds) {
  double& fastest = fastest_.emplace(config, seconds).first->second;
  fastest = std::min(fastest, seconds);
  if (best_seconds_ == 0 || fastest < best_seconds_) best_seconds_ = fastest;
}

std::vector<Config> Ledger::ranked() const {
  std::multimap<double, const Config*> by_time;
  for (const auto& [config, seconds] : fastest_) by_time.emplace(seconds, &config);
  std::vector<Config> configs;
  configs.reserve(by_time.size());
  for (const auto& entry : by_time) configs.push_back(*entry.second);
  return configs;
}

double cost_of(const Trial& trial) { return trial.ok() ? trial.fastest() : INFINITY; }

Inheritance inherit(const std::vector<Trial>& stored) {
  // An unclear failure that came again in another run is the candidate's.
  constexpr size_t convincing_runs = 2;
  if (std::none_of(stored.begin(), stored.end(), std::mem_fn(&Trial::ok))) return {};
  std::map<Config, const Trial*> latest;
  std::map<Config, std::set<std::string>> failed_runs;
  for (const Trial& trial : stored) {
    latest[trial.config] = &trial;
    if (trial.ok()) failed_runs.erase(trial.config);
    if (!trial.ok() && blame_for(trial) == Blame::unclear) failed_runs[trial.config].insert(trial.run);
  }
  Inheritance inheritance;
  for (const Trial& trial : stored) {
    if (latest[trial.config] != &trial) continue;
    const Blame blame = trial.ok() ? Blame::candidate : blame_for(trial);
    if (blame == Blame::unclear ? failed_runs[trial.config].size() < convincing_runs : blame != Blame::candidate) {
      inheritance.retries.push_back(trial.config);
    } else {
      inheritance.trials.push_back(trial);
    }
  }
  return inheritance;
}

}  // namespace hnstune
