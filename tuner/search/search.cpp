#include "tuner/search/search.hpp"

#include <algorithm>
#include <limits>

namespace hnstune {

double cost_of(const Trial& trial) { return trial.ok() ? trial.seconds() : std::numeric_limits<double>::infinity(); }

bool Search::run(const std::function<bool()>& may_go_on) {
  while (may_go_on()) {
    if (batch_.empty()) ask_for_batch();
    if (batch_.empty()) return true;
    attempt(batch_.front());
    batch_.erase(batch_.begin());
  }
  return false;
}

void Search::ask_for_batch() {
  for (std::optional<Point> point; batch_.size() < evaluator_.batch_size() && (point = strategy_.ask());) {
    strategy_.reserve(*point);
    batch_.push_back(space_.config(*point));
  }
  evaluator_.announce(batch_);
}

void Search::attempt(const Config& config) {
  if (trials_.contains(config)) return;
  Trial trial = evaluator_.evaluate({config, best_seconds_});
  if (finished_) finished_(trial);
  remember(trial);
}

void Search::remember(const Trial& trial) {
  const bool is_new = trials_.insert_or_assign(trial.config, trial).second;
  if (!is_new) {
    const std::vector<Trial> valid = ranked();
    best_seconds_ = valid.empty() ? 0 : valid[0].seconds();
    return;
  }
  if (trial.ok() && (best_seconds_ == 0 || trial.seconds() < best_seconds_)) best_seconds_ = trial.seconds();
  if (const auto point = space_.point(trial.config)) strategy_.tell(*point, cost_of(trial));
}

std::vector<Trial> Search::ranked() const {
  std::vector<Trial> valid;
  for (const auto& [config, trial] : trials_) {
    if (trial.ok()) valid.push_back(trial);
  }
  std::stable_sort(valid.begin(), valid.end(),
                   [](const Trial& a, const Trial& b) { return a.seconds() < b.seconds(); });
  return valid;
}

}  // namespace hnstune
