#include "tuner/tuning.hpp"

#include <cmath>

#include "tuner/allowance.hpp"
#include "tuner/relatives.hpp"
#include "tuner/search/finals.hpp"

namespace hnstune {
namespace {

struct Setting {
  RemoteDevice& device;
  const Database& database;
  const Workload& workload;
  const TuningOptions& options;
  const TuningObserver& observer;
};

/// One question from its first trial to its stored result.
class Tuning {
 public:
  Tuning(const Setting& setting, const Question& question, const Allowance& allowance, std::optional<Result> previous)
      : s_(setting),
        question_(question),
        allowance_(allowance),
        previous_(std::move(previous)),
        evaluator_(s_.device, s_.workload, question.shape, question.scenario, s_.options.seed),
        space_(make_space()),
        default_(in_scenario(s_.workload.default_config(s_.device.info(), question.shape))),
        relatives_(relatives_of(s_.database, question)),
        strategy_(choose_strategy()),
        search_(space_, evaluator_, *strategy_, [this](Trial& trial) { record(trial); }),
        run_(s_.database.start_run(s_.device.instance())) {
    evaluator_.bound(default_);  // Measuring the ceilings on first need is no part of the budget.
    watch_ = {};
    const std::vector<Trial> stored = s_.options.force ? std::vector<Trial>{} : s_.database.trials(question);
    // Where nothing worked, the cause may have been the device's state, so nothing is taken over.
    if (std::none_of(stored.begin(), stored.end(), [](const Trial& t) { return t.ok(); })) return;
    for (const Trial& trial : stored) search_.remember(trial);
  }

  Tuned resident() {
    const DeviceInfo& device = s_.device.info();
    std::vector<Config> guesses = s_.workload.guesses(device, question_.shape);
    for (const Question& relative : relatives_) {
      const auto result = s_.database.result(relative);
      if (const auto point = result ? space_.point(result->plan.config) : std::nullopt)
        guesses.push_back(space_.config(*point));
    }
    open_with(guesses);
    baselines_ = s_.workload.baselines(device, question_.shape);
    for (const auto& [label, config] : baselines_) {
      if (!allowance_.asked || within(0.5)) attempt(config);
    }
    // A built-in kernel's guesses are good, so their neighbourhood comes before the rest of the space.
    if (s_.workload.traits().spec.empty()) climb(0.6);
    const int64_t last_trial = allowance_.asked ? 0 : std::ssize(search_.trials()) + allowance_.search_trials;
    const auto searching = [&] { return last_trial == 0 || std::ssize(search_.trials()) < last_trial; };
    exhaustive_ = search_.run(
        [&] { return check_drift() && (fits_budget_ || searching()) && within(fits_budget_ ? 0.85 : 0.65); });
    climb(0.85);
    if (const auto& grid = s_.workload.traits().grid; !grid.empty() && search_.best_seconds() > 0) {
      const Config best = search_.ranked()[0].config;
      for (const Value& group : nearest_first(grid[1], best)) {
        for (const Value& width : nearest_first(grid[0], best)) {
          if (within(0.85)) attempt(with(best, {{grid[0], width}, {grid[1], group}}));
        }
      }
    }
    if (allowance_.asked && !exhaustive_) exhaustive_ = search_.run([&] { return check_drift() && within(0.85); });
    return conclude(space_.parameters, 4, 9);
  }

  Tuned round_trip(const std::vector<Config>& finalists) {
    const std::vector<Parameter> transfers = s_.workload.transfers();
    // Chunks let transfers overlap, so where memory is not shared the flags are compared with the most of them.
    Config start = in_scenario(finalists[0]);
    for (const Parameter& parameter : transfers) {
      if (parameter.name == "chunks" && !s_.device.info().unified_memory) start["chunks"] = parameter.values.back();
    }
    open_with({start});
    // One parameter at a time, from the best so far and from a close second.
    std::vector<Config> leaders{start};
    for (const Parameter& parameter : transfers) {
      for (const Config& leader : leaders) {
        for (const Value& value : parameter.values) {
          if (!allowance_.asked || within(0.8)) attempt(with(leader, {{parameter.name, value}}));
        }
      }
      leaders.clear();
      for (const Trial& trial : search_.ranked()) {
        const bool close = leaders.size() == 1 && trial.seconds() < 1.3 * search_.best_seconds();
        if (with(trial.config, finalists[0]) == trial.config && (leaders.empty() || close))
          leaders.push_back(trial.config);
      }
      if (!leaders.empty()) start = leaders[0];
    }
    for (const Config& finalist : finalists) {
      if (within(0.5)) attempt(with(start, finalist));
    }
    return conclude(transfers, 2, 5);
  }

 private:
  [[nodiscard]] Config in_scenario(const Config& config) const {
    return question_.scenario == Scenario::resident ? config : with_transfers(s_.workload, config);
  }

  [[nodiscard]] Space make_space() const { return space_for(s_.workload, s_.device.info(), question_.shape); }

  std::unique_ptr<Strategy> choose_strategy() {
    // The round trip sweeps its few parameters by itself.
    if (question_.scenario == Scenario::roundtrip) return make_strategy("exhaustive", space_, 0);
    const std::string name = s_.options.strategy.empty() ? s_.workload.traits().strategy : s_.options.strategy;
    const auto affordable =
        static_cast<size_t>(allowance_.asked ? allowance_.effort.trials : 2 * allowance_.search_trials);
    fits_budget_ = name == "exhaustive" ||
                   (affordable > 0 && space_.list(std::min<size_t>(affordable, 1 << 16) + 1).size() <= affordable);
    return make_strategy(name, space_, s_.options.seed, prior_from(s_.database, relatives_, space_));
  }

  [[nodiscard]] bool has_trials_left() const {
    return allowance_.effort.trials == 0 || std::ssize(search_.trials()) < allowance_.effort.trials;
  }
  [[nodiscard]] double time_used() const {
    return allowance_.effort.seconds == 0 ? 0 : watch_.seconds() / allowance_.effort.seconds;
  }
  /// The usual time is stretched while nothing has worked.
  [[nodiscard]] bool within(double share) const {
    return has_trials_left() && time_used() < (search_.best_seconds() == 0 && !allowance_.asked ? 4 : share);
  }

  void attempt(const Config& config) {
    if (has_trials_left() && space_.allows(config)) search_.attempt(config);
  }

  /// The default, the incumbent and the first guess are timed however short the time.
  void open_with(const std::vector<Config>& guesses) {
    attempt(default_);
    if (previous_) attempt(previous_->plan.config);
    for (const Config& guess : guesses) {
      if (&guess == guesses.data() || !allowance_.asked || within(0.5)) attempt(guess);
    }
  }

  void record(Trial& trial) {
    s_.database.add_trial(run_, question_, trial);
    const double by_trials = allowance_.effort.trials == 0 ? 0
                                                           : static_cast<double>(search_.trials().size() + 1) /
                                                                 static_cast<double>(allowance_.effort.trials);
    const double done = std::min(std::max(time_used(), by_trials), 1.0);
    const double resident_share = s_.workload.transfers().empty() ? 1 : 0.75;
    s_.observer.trial(question_, trial,
                      question_.scenario == Scenario::resident ? resident_share * done : 0.75 + done / 4);
  }

  [[nodiscard]] std::vector<Value> nearest_first(const std::string& name, const Config& config) const {
    const auto& all = std::find_if(space_.parameters.begin(), space_.parameters.end(), [&](const Parameter& p) {
                        return p.name == name;
                      })->values;
    const auto own = std::find(all.begin(), all.end(), config.at(name)) - all.begin();
    std::vector<Value> values;
    for (ptrdiff_t step = 0; step < 2 * std::ssize(all); ++step) {
      const ptrdiff_t at = own + (step % 2 == 0 ? -step / 2 : (step + 1) / 2);
      if (at >= 0 && at < std::ssize(all)) values.push_back(all[at]);
    }
    return values;
  }

  /// Changes one parameter of the leader at a time, nearest values first, and starts again from a clearly better one.
  void climb(double share) {
    while (search_.best_seconds() > 0 && within(share)) {
      const Trial centre = search_.ranked()[0];
      std::multimap<size_t, Config> changes;
      for (const Parameter& parameter : space_.parameters) {
        size_t remoteness = 0;
        for (const Value& value : nearest_first(parameter.name, centre.config)) {
          const bool is_width = !s_.workload.traits().grid.empty() && parameter.name == s_.workload.traits().grid[0];
          changes.emplace(is_width ? 0 : remoteness++, with(centre.config, {{parameter.name, value}}));
        }
      }
      const auto overtaken = [&] {
        return search_.best_seconds() < (s_.device.info().is_cpu() ? 0.93 : 0.99) * centre.seconds();
      };
      std::erase_if(changes, [&](const auto& change) {
        return search_.trials().contains(change.second) || !space_.allows(change.second);
      });
      for (auto next = changes.begin(); next != changes.end() && within(share) && !overtaken();) {
        std::vector<Config> batch;
        while (next != changes.end() && batch.size() < evaluator_.batch_size()) batch.push_back((next++)->second);
        evaluator_.announce(batch);
        for (const Config& config : batch) {
          if (check_drift() && within(share)) attempt(config);
        }
      }
      if (!overtaken()) return;
    }
  }

  /// Every few seconds, times one early leader again. Always true, so that it can stand in a loop's condition.
  bool check_drift(bool now = false) {
    if (search_.best_seconds() == 0 || (!now && watch_.seconds() < next_drift_check_)) return true;
    if (reference_.samples.empty()) reference_.config = search_.ranked()[0].config;
    const Stopwatch cost;
    const Trial again = evaluator_.evaluate({reference_.config, 0, false, 5});
    next_drift_check_ = watch_.seconds() + std::max(3.0, 40 * cost.seconds());
    if (!again.ok()) return true;
    if (reference_.samples.empty()) reference_ = again;
    // The fastest samples are compared, because a passing stall only ever adds time.
    const double before = estimate(reference_.samples).low;
    const double change = estimate(again.samples).low - before;
    constexpr double launch_jitter = 50e-6;
    if (std::abs(change) > std::max(launch_jitter, std::abs(drift_) * before)) drift_ = change / before;
    return true;
  }

  Tuned conclude(const std::vector<Parameter>& explained, size_t leaders, size_t rounds) {
    if (!reference_.samples.empty()) check_drift(true);
    const Stopwatch watch;
    FinalRules rules{default_, std::nullopt, leaders, [&](size_t round) {
                       return round < rounds && watch.seconds() < std::max(0.6, 0.2 * allowance_.effort.seconds);
                     }};
    if (previous_ && !previous_->revoked) rules.incumbent = previous_->plan.config;
    while (search_.best_seconds() > 0) {
      Final final = hold_final(evaluator_, search_.ranked(), rules);
      if (const auto failure = final.winner ? evaluator_.confirm(final.winner->config) : std::nullopt) {
        final.failures.push_back(*failure);
        final.winner.reset();
      }
      for (Trial& failure : final.failures) {
        record(failure);
        search_.remember(failure);
      }
      if (!final.winner) continue;
      const Result result = make_result(final, *final.winner, explained);
      s_.database.save_result(result);
      return {question_, result, false, search_.trials()};
    }
    const auto incumbent = previous_ ? search_.trials().find(previous_->plan.config) : search_.trials().end();
    if (incumbent != search_.trials().end() && incumbent->second.outcome == Outcome::wrong)
      s_.database.revoke(*previous_);
    return {question_, std::nullopt, false, search_.trials()};
  }

  Result make_result(const Final& final, const Finalist& winner, const std::vector<Parameter>& explained) {
    const Workload& workload = s_.workload;
    const Trial& trial = search_.trials().at(winner.config);
    Result result{question_,
                  workload.work(question_.shape),
                  workload.plan(winner.config),
                  workload.plan(default_),
                  estimate(winner.rounds),
                  final.default_seconds,
                  final.tie,
                  trial.checked,
                  trial.clock,
                  workload.traits().weak_check};
    // A user's kernel may declare local memory that its spec does not mention, and that another device may lack.
    const int64_t declared = std::min(winner.local_bytes, s_.device.info().local_bytes);
    if (declared > resolve(result.plan, question_.shape).local_bytes)
      result.plan.local_bytes = fmt::format("max({}, {})", result.plan.local_bytes, declared);

    const Bound bound = evaluator_.bound(winner.config);
    result.ceiling = bound.ceiling;
    result.ceiling_share = bound.seconds / result.time.median;
    result.drift = drift_;
    for (const auto& [config, tried] : search_.trials()) ++result.trials[to_string(tried.outcome)];
    result.worth = parameter_worth(explained, search_.ranked(), winner.config);
    for (const auto& [label, config] : baselines_) {
      const auto timed = search_.trials().find(config);
      if (timed != search_.trials().end() && timed->second.ok())
        result.baselines[label] = result.work.operations / timed->second.seconds();
    }
    result.effort = allowance_.effort;
    result.exhaustive =
        exhaustive_ || (fits_budget_ && space_.list(search_.trials().size() + 1).size() <= search_.trials().size());
    result.run = trial.run;
    result.sequence = trial.sequence;
    result.finished = microseconds_now();
    result.spec = workload.traits().spec;
    if (std::abs(drift_) > drift_worth_a_warning) {
      s_.observer.warning(
          fmt::format("The device's speed drifted while {} was searched: a reference's time changed by {:+.0f}%. "
                      "If it was throttling or busy, tune again with --force.",
                      question_.kernel, 100 * drift_));
    }
    return result;
  }

  static constexpr double drift_worth_a_warning = 0.25;

  const Setting& s_;
  Question question_;
  Allowance allowance_;
  std::optional<Result> previous_;
  DeviceEvaluator evaluator_;
  Space space_;
  Config default_;
  std::vector<Question> relatives_;
  bool fits_budget_ = false, exhaustive_ = false;
  std::unique_ptr<Strategy> strategy_;
  Search search_;
  std::string run_;
  Stopwatch watch_;
  std::map<std::string, Config> baselines_;
  Trial reference_;
  double next_drift_check_ = 0, drift_ = 0;
};

}  // namespace

Question question_for(const DeviceInfo& device, const Workload& workload, const Shape& shape, Scenario scenario) {
  return {device.model(), device.driver, workload.traits().name, workload.traits().hash, shape, scenario};
}

std::vector<Tuned> tune(RemoteDevice& device, const Database& database, const Workload& workload, const Shape& shape,
                        const TuningOptions& options, const TuningObserver& observer) {
  const Setting setting{device, database, workload, options, observer};
  std::vector<Tuned> answers;
  for (const Scenario scenario : {Scenario::resident, Scenario::roundtrip}) {
    const bool resident = scenario == Scenario::resident;
    if (!resident && (workload.transfers().empty() || !answers[0].result)) break;
    const Question question = question_for(device.info(), workload, shape, scenario);
    const Allowance allowance = allowance_for(device.info(), workload, shape, options.effort, scenario);
    std::optional<Result> stored = database.result(question);
    const bool stands = stored && !stored->revoked && !options.force &&
                        (resident ? stored->exhaustive || covers(stored->effort, allowance.effort)
                                  : stored->finished > answers[0].result->finished);
    if (stands) {
      answers.push_back({question, stored, true, {}});
    } else if (resident) {
      answers.push_back(Tuning(setting, question, allowance, stored).resident());
    } else {
      // The resident winner, and the fastest other configuration of this search.
      std::vector<Config> finalists{answers[0].result->plan.config};
      const Trial* second = nullptr;
      for (const auto& [config, trial] : answers[0].trials) {
        if (trial.ok() && config != finalists[0] && (second == nullptr || trial.seconds() < second->seconds()))
          second = &trial;
      }
      if (second != nullptr) finalists.push_back(second->config);
      answers.push_back(Tuning(setting, question, allowance, stored).round_trip(finalists));
    }
  }
  return answers;
}

}  // namespace hnstune
