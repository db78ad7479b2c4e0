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
/// The first is often the default, which may be dear to time again.
constexpr size_t trials_before_control = 2;
/// A phase that has waited this many seconds for a build tries fillers meanwhile.
constexpr double long_wait = 1;
/// A space this small is likely to be finished before its time.
constexpr double few_points = 256;
/// With so many waiting for their trials, choosing another now would only do without their results.
constexpr ptrdiff_t enough_ready = 2;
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
  std::erase_if(announced_, [&](const Announced& entry) { return entry.config == config; });
  const double began = clock();
  const Trial trial = evaluator.evaluate(first_request(brief, config, ledger.best_seconds()));
  const double spent = clock() - began + trial.ahead_seconds;
  record(trial);
  if (const auto point = brief.space.point(config)) {
    strategy_->tell(*point, cost_of(trial));
    // The first trial also pays for what all of them need.
    if (brief.budget.effort.trials == 0 && ledger.trials().size() > 1) strategy_->charge(*point, spent);
  }
  if (clock() >= next_drift_check_ && ledger.trials().size() >= trials_before_control && brief.transfers.empty())
    check_drift();
}

std::optional<Config> Search::choose() {
  const std::optional<Point> point = strategy_->ask();
  if (!point) return std::nullopt;
  strategy_->reserve(*point);
  return brief.space.config(*point);
}

bool Search::has_room(bool for_filler) {
  const int64_t trials = brief.budget.effort.trials;
  // Counted trials are too dear to fill room with.
  if (trials > 0 && (for_filler || std::ssize(ledger.trials()) + std::ssize(announced_) >= trials)) return false;
  const auto is_waiting = [&](const Announced& entry) {
    return entry.is_filler == for_filler && evaluator.prepare(entry.config, {});
  };
  return std::ranges::count_if(announced_, is_waiting) < enough_ready && evaluator.has_room();
}

void Search::announce(const Config& config, bool is_filler) {
  const auto known = std::find_if(announced_.begin(), announced_.end(),
                                  [&](const Announced& entry) { return entry.config == config; });
  if (known != announced_.end()) {
    known->is_filler = known->is_filler && is_filler;
  } else if (!ledger.trials().contains(config) && brief.space.allows(config)) {
    announced_.push_back({config, is_filler});
    if (const auto point = brief.space.point(config)) strategy_->reserve(*point);
    evaluator.prepare(config, {});
  }
}

bool Search::look_ahead(const Supply& next) {
  const auto any_wanted = [&] { return !std::ranges::all_of(announced_, &Announced::is_filler); };
  for (std::optional<Config> config; (!any_wanted() || has_room(false)) && (config = next());) announce(*config, false);
  if (!any_wanted()) return false;
  for (std::optional<Config> config; has_room(false) && has_room(true) && (config = choose());) announce(*config, true);
  return true;
}

void Search::attempt_each(const Supply& next, bool (Search::*may_go_on)()) {
  const auto first_ready = [&](bool is_filler) {
    return std::ranges::find_if(announced_, [&](const Announced& entry) {
      return entry.is_filler == is_filler && evaluator.prepare(entry.config, {});
    });
  };
  for (double waiting_since = clock(); (this->*may_go_on)() && look_ahead(next);) {
    if (const auto wanted = first_ready(false); wanted != announced_.end()) {
      attempt(Config(wanted->config));
      waiting_since = clock();
    } else if (const auto filler = first_ready(true);
               filler != announced_.end() && clock() > waiting_since + long_wait) {
      attempt(Config(filler->config));
    } else {
      evaluator.wait();
    }
  }
}

void Search::adopt_fillers() {
  for (Announced& entry : announced_) entry.is_filler = false;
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

Request first_request(const Brief& brief, const Config& config, double best_seconds) {
  if (brief.samples > 0)
    return {.config = config, .best_seconds = best_seconds, .samples = brief.samples, .timing = Timing::exact};
  const bool is_shown = config == brief.default_config || std::ranges::count(brief.baselines, config) > 0;
  return {.config = config, .best_seconds = best_seconds, .timing = is_shown ? Timing::rough : Timing::rough_or_none};
}

Trial confirm(Evaluator& evaluator, const Config& config, const std::vector<Shape>& shapes) {
  for (const Shape& shape : shapes) evaluator.prepare(config, shape);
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
