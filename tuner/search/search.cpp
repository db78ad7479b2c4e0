#include "tuner/search/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace hnstune {
namespace {

/// While nothing has worked, the usual time is stretched by this factor.
constexpr double patience = 4;
/// Drift is checked every few seconds, and in no more than a 40th of the time.
constexpr double drift_period = 3, drift_thrift = 40;
constexpr int drift_samples = 5;
/// A space this small is likely to be finished before its time.
constexpr double few_points = 256;
/// A launch varies by this many seconds without any drift.
constexpr double launch_jitter = 50e-6;

}  // namespace

Search::Search(const Brief& brief, Evaluator& evaluator, const Clock& clock, const Recorder& record)
    : brief(brief),
      evaluator(evaluator),
      clock(clock),
      record_(record),
      strategy_(make_strategy(brief.strategy, brief.space, brief.seed, brief.prior)),
      start_(clock()) {
  double combinations = 1;
  for (const Parameter& parameter : brief.space.parameters)
    combinations *= static_cast<double>(parameter.values.size());
  if (combinations <= few_points && brief.transfers.empty()) {
    const auto valid = static_cast<int64_t>(brief.space.count().amount);
    planned_trials_ = planned_trials_ == 0 ? valid : std::min(planned_trials_, valid);
  }
  for (const Trial& trial : brief.inherited.trials) {
    ledger.enter(trial);
    if (const auto point = brief.space.point(trial.config)) strategy_->tell(*point, cost_of(trial));
  }
}

double Search::time_used() const {
  const double seconds = brief.budget.effort.seconds;
  return seconds == 0 ? 0 : (clock() - start_) / seconds;
}

bool Search::has_trials_left() const {
  const int64_t trials = brief.budget.effort.trials;
  return !verdict.nothing_builds && (trials == 0 || std::ssize(ledger.trials()) < trials);
}

bool Search::may_try() {
  if (!has_trials_left()) return false;
  verdict.out_of_time = time_used() >= (ledger.best_seconds() == 0 && !brief.budget.asked ? patience : until);
  return !verdict.out_of_time;
}

bool Search::may_try_essential() { return brief.budget.asked ? may_try() : has_trials_left(); }

double Search::time_left(double least, double most) const {
  const double seconds = brief.budget.effort.seconds;
  return seconds == 0 ? most : std::clamp((until - time_used()) * seconds, least, most);
}

void Search::attempt(const Config& config) {
  if (!has_trials_left() || ledger.trials().contains(config) || !brief.space.allows(config)) return;
  Request request{.config = config, .best_seconds = ledger.best_seconds(), .exact = brief.samples > 0};
  if (request.exact) request.samples = brief.samples;
  const Trial trial = evaluator.evaluate(request);
  record(trial);
  if (const auto point = brief.space.point(config)) strategy_->tell(*point, cost_of(trial));
  if (clock() >= next_drift_check_ && brief.transfers.empty()) check_drift();
}

bool Search::attempt_next() {
  if (batch_.empty()) {
    for (std::optional<Point> point; batch_.size() < evaluator.batch_size() && (point = strategy_->ask());) {
      strategy_->reserve(*point);
      batch_.push_back(brief.space.config(*point));
    }
    evaluator.announce(batch_);
  }
  if (batch_.empty()) return false;
  attempt(batch_.front());
  batch_.erase(batch_.begin());
  return true;
}

Trial Search::time_again(const Config& config, int samples) {
  Trial trial = evaluator.evaluate({config, ledger.best_seconds(), false, samples});
  trial.ok() ? ledger.note_time(config, trial.fastest()) : record(trial);
  return trial;
}

void Search::record(Trial trial) {
  const auto trials = static_cast<double>(planned_trials_);
  const double by_trials = trials == 0 ? 0 : static_cast<double>(ledger.trials().size() + 1) / trials;
  record_(trial, std::min(std::max(time_used(), by_trials), 1.0));
  ledger.enter(trial);
}

void Search::check_drift() {
  if (ledger.best_seconds() == 0) return;
  if (!control_ || !ledger.is_valid(*control_)) {
    control_ = ledger.ranked()[0];
    control_seconds_ = 0;
  }
  const double began = clock();
  const Trial again = evaluator.evaluate({*control_, 0, false, drift_samples});
  next_drift_check_ = clock() + std::max(drift_period, drift_thrift * (clock() - began));
  if (!again.ok()) return record(again);
  if (control_seconds_ == 0) control_seconds_ = again.fastest();
  const double change = again.fastest() - control_seconds_;
  if (std::abs(change) > std::max(launch_jitter, std::abs(verdict.drift) * control_seconds_))
    verdict.drift = change / control_seconds_;
}

Trial confirm(Evaluator& evaluator, const Config& config, const std::vector<Shape>& shapes) {
  Trial trial{config};
  for (const Shape& shape : shapes) {
    trial = evaluator.evaluate({config, 0, true, &shape == &shapes.back() ? Request::usual_samples : 0, shape});
    if (trial.ok()) continue;
    trial.cause =
        fmt::format("on fresh inputs{}{}: {}", shape.empty() ? "" : " of size ", to_string(shape), trial.cause);
    break;
  }
  return trial;
}

}  // namespace hnstune
