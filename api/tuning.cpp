#include "api/tuning.hpp"

#include <cmath>

#include "api/budget.hpp"
#include "api/complaints.hpp"
#include "api/disproof.hpp"
#include "api/lookup.hpp"
#include "api/other_sizes.hpp"
#include "kernels/pairs/pairs.hpp"

namespace hnstune {
namespace {

/// Searches of the same kernel elsewhere that lend their winners and their timings.
constexpr size_t most_relatives = 3;
/// Within a family each of them lends this many of its fastest configurations, whose programs are built already.
constexpr size_t leaders_lent = 8;
/// Timings on a CPU, which it shares with the host, vary by about this much.
constexpr double noise_on_cpu = 0.07;

/// The same kernel on other drivers, sizes and devices, likest first.
std::vector<Question> relatives_of(const Database& database, const Question& question) {
  std::vector<Question> others = database.questions({"", question.kernel});
  std::erase_if(others, [&](const Question& q) { return q.scenario != question.scenario || q.id() == question.id(); });
  const auto remoteness = [&](const Question& q) {
    return std::pair(q.model != question.model, distance(q.shape, question.shape));
  };
  std::stable_sort(others.begin(), others.end(),
                   [&](const Question& a, const Question& b) { return remoteness(a) < remoteness(b); });
  others.resize(std::min(others.size(), most_relatives));
  return others;
}

class Tuning {
 public:
  Tuning(RemoteDevice& device, const Database& database, const Workload& workload, const Shape& shape,
         const TuningOptions& options, Kinship& family, const Tuned* resident)
      : device_(device),
        database_(database),
        workload_(workload),
        options_(options),
        family_(family),
        resident_(resident),
        question_(question_for(device.info(), workload, shape,
                               resident != nullptr ? Scenario::roundtrip : Scenario::resident)),
        stored_(database.result(question_)),
        evaluator_(device, workload, shape, question_.scenario, options.seed),
        brief_{space_for(workload, device.info(), shape), shape,
               budget_for(device.info(), workload, options.effort, question_.scenario)},
        whole_budget_(brief_.budget) {
    // A round trip takes the resident winner as it is, which may be from a wider search.
    if (resident == nullptr) workload.narrow(brief_.space, device.info(), shape);
    brief_.samples = options.samples;
    if (family.has_winner && resident == nullptr) brief_.budget = shortened(brief_.budget);
  }

  Tuned run(const TrialObserver& observe) {
    const bool afresh = options_.force || (stored_ && stored_->device_properties != device_properties());
    brief_.inherited = inherit(afresh ? std::vector<Trial>{} : earlier_trials());
    std::erase_if(brief_.inherited.retries, [&](const Config& config) { return !brief_.space.allows(config); });
    const bool stands = stored_ && !stored_->revoked && !afresh &&
                        (resident_ != nullptr ? stored_->finished > resident_->result.value_or(Result{}).finished
                                              : has_had(*stored_, brief_.budget));
    if (stands && !any_retry_passes(observe)) return reuse(*stored_);

    complete_brief();
    // A candidate that has passed at last only needs a new final.
    if (stands) brief_.budget.effort.trials = std::ssize(brief_.inherited.trials);
    if (resident_ == nullptr) {
      evaluator_.build_ahead(builders_for(device_.info(), workload_, brief_, options_.build_workers),
                             likely_first(brief_));
      evaluator_.examine();
    }
    evaluator_.bounds(usual_);  // Measuring the ceilings on first need is no part of the budget.
    const Stopwatch watch;
    const Verdict verdict = run_policy(watch, observe);
    if (!verdict.winner) return give_up(verdict);
    Result result = make_result(verdict, *verdict.winner, watch.seconds());
    if (stands) std::tie(result.effort, result.out_of_time) = std::tie(stored_->effort, stored_->out_of_time);
    result = save(result);
    warn_of_search(verdict, result, device_.control().warn);
    const std::vector<Candidate> others = others_than(*verdict.winner, verdict.ledger);
    return {question_, result, false, "", others.empty() ? std::nullopt : std::optional(others[0].config)};
  }

  Tuned meet(Tuned tuned, const std::vector<Config>& rivals, const TrialObserver& observe) {
    Result result = stored_.value_or(Result{});
    brief_.inherited = inherit(earlier_trials());
    complete_brief();
    brief_.rivals = rivals;
    brief_.budget.effort.trials = 0;
    const Stopwatch watch;
    Verdict verdict = run_policy(watch, observe);
    if (!verdict.winner) return give_up(verdict);
    if (verdict.winner != brief_.incumbent) {
      tuned.was_stored = false;
      tuned.runner_up = brief_.incumbent;
      brief_.budget.effort = result.effort;
      std::tie(verdict.out_of_time, verdict.exhaustive) = std::tie(result.out_of_time, result.exhaustive);
      result = make_result(verdict, *verdict.winner, result.effort.seconds);
    }
    result.rivals = verdict.rivals;
    result.trials = count_outcomes(verdict.ledger);
    tuned.result = with_steps(save(result), workload_);
    return tuned;
  }

 private:
  /// Those that the space depends on.
  [[nodiscard]] std::map<std::string, int64_t> device_properties() const {
    std::map<std::string, int64_t> properties = workload_.traits().device_properties;
    for (const char* unit : special_units) {
      if (workload_.traits().uses_units && device_.info().has(unit)) properties[unit] = 1;
    }
    return properties;
  }

  /// Without those on a unit that the device no longer offers.
  [[nodiscard]] std::vector<Trial> earlier_trials() const {
    std::vector<Trial> trials = database_.trials(question_);
    if (!workload_.traits().uses_units) return trials;
    std::erase_if(trials, [&](const Trial& trial) {
      const Pairs pairs(trial.config);
      return pairs.is_special() && !device_.info().has(pairs.unit);
    });
    return trials;
  }

  Verdict run_policy(const Stopwatch& watch, const TrialObserver& observe) {
    const std::string run = database_.start_run(device_.instance());
    brief_.space.may_go_on = [this, watch] { return has_time(watch); };
    Verdict verdict = search(
        question_.scenario, brief_, evaluator_, [&] { return watch.seconds(); },
        [&](Trial& trial, double done) {
          database_.add_trial(run, question_, trial);
          observe(question_, trial, done);
        });
    device_.builders().abandon();
    std::vector<Config> wrong;
    for (const auto& [config, trial] : verdict.ledger.trials()) {
      if (trial.outcome == Outcome::wrong) wrong.push_back(config);
    }
    withdraw(database_, question_, wrong);
    return verdict;
  }

  Tuned reuse(Result result) {
    const bool never_surveyed = result.plan.steps.empty() && !workload_.traits().right_at_every_size;
    const double cut_after = result.sizes_cut_after;
    if (never_surveyed || (cut_after > 0 && seconds_for_other_sizes(whole_budget_, 0) > cut_after)) {
      Ledger ledger;
      for (const Trial& trial : brief_.inherited.trials) ledger.enter(trial);
      survey_sizes(result, ledger, 0);
      result = save(result);
    }
    // The ceilings may have been measured since, or the spec may count its arithmetic otherwise.
    const Json before = result;
    result.work = workload_.work(question_.shape);
    if (auto bounds = evaluator_.bounds(result.plan.config); !bounds.empty()) result.set_bounds(std::move(bounds));
    if (Json(result) != before) database_.restate(result);
    // Once an edit is undone, lookups by name must come back to this winner.
    const Catalog catalog({}, database_.entries({question_.model, question_.kernel}));
    if (!catalog.current_hashes(question_.model, question_.kernel).contains(question_.hash) ||
        catalog.has_superseded(question_))
      database_.renew(question_);
    return {question_, with_steps(result, workload_), true};
  }

  /// Returns it as it is stored.
  Result save(const Result& result) {
    database_.save_result(result);
    database_.renew(question_);  // An earlier result that is saved again keeps its own time.
    confine();
    return database_.result(question_).value_or(result);
  }

  void confine() const {
    if (!workload_.traits().right_at_every_size) confine_disproved(database_, question_);
  }

  /// Also the moment to hear of a stop.
  [[nodiscard]] bool has_time(const Stopwatch& watch) const {
    device_.control().throw_if_stopped();
    const Budget& budget = brief_.budget;
    return !budget.asked || budget.effort.seconds == 0 || watch.seconds() < budget.effort.seconds;
  }

  bool any_retry_passes(const TrialObserver& observe) {
    if (brief_.inherited.retries.empty()) return false;
    const std::string run = database_.start_run(device_.instance());
    bool passes = false;
    const Stopwatch watch;
    for (const Config& config : std::exchange(brief_.inherited.retries, {})) {
      if (!has_time(watch)) break;
      if (resident_ == nullptr) evaluator_.build_ahead(1, {config});  // So that a hopeless one can be stopped again.
      Trial& trial = brief_.inherited.trials.emplace_back(
          evaluator_.evaluate(first_request(brief_, config, stored_ ? stored_->time.median : 0)));
      database_.add_trial(run, question_, trial);
      observe(question_, trial, 0);
      passes = passes || trial.ok();
    }
    return passes;
  }

  void complete_brief() {
    const DeviceInfo& device = device_.info();
    const Shape& shape = question_.shape;
    usual_ = workload_.default_config(device, shape);
    if (resident_ != nullptr) usual_ = with_transfers(workload_, usual_);
    brief_.default_config = usual_;
    // A winner from before the variants defends its place too.
    Question without_setup = question_;
    without_setup.setup.clear();
    if (const auto winner = stored_ ? stored_ : database_.result(without_setup); winner && !winner->revoked)
      brief_.incumbent = stored_ ? winner->plan.config : with(usual_, winner->plan.config);
    brief_.awkward_shapes = [this](const Config& config) { return workload_.awkward_shapes(config, question_.shape); };
    if (device.is_cpu()) brief_.noise = noise_on_cpu;
    brief_.seed = options_.seed;
    if (resident_ != nullptr) {
      const Config kernel = resident_->result.value_or(Result{}).plan.config;
      brief_.guesses = {with_transfers(workload_, with(kernel, workload_.transfer_guess(device)))};
      Space searched = brief_.space;
      workload_.narrow(searched, device, shape);
      if (brief_.incumbent && !searched.allows(*brief_.incumbent)) brief_.incumbent.reset();
      brief_.transfers = workload_.transfers();
      brief_.runner_up = resident_->runner_up;
      brief_.strategy = "exhaustive";  // Its phases ask no strategy.
      return;
    }
    brief_.inherited.trials = on_one_clock(brief_.inherited.trials, device_.events_are_true() ? "events" : "host");
    brief_.strategy = options_.strategy.empty() ? workload_.traits().strategy : options_.strategy;
    brief_.grid = workload_.traits().grid;
    brief_.guesses = workload_.guesses(device, shape);
    brief_.guesses_are_near = !brief_.guesses.empty() || family_.has_winner;
    if (brief_.guesses.empty()) brief_.guesses = {usual_};
    for (const auto& baseline : workload_.baselines(device, shape)) brief_.baselines.push_back(baseline.second);
    for (const Question& relative : relatives_of(database_, question_)) learn_from(relative);
  }

  void learn_from(const Question& relative) {
    const auto result = database_.result(relative);
    if (const auto point = result ? brief_.space.point(result->plan.config) : std::nullopt)
      brief_.guesses.push_back(brief_.space.config(*point));
    std::vector<std::pair<Config, double>> timings;
    for (const Trial& trial : on_one_clock(inherit(database_.trials(relative)).trials))
      timings.emplace_back(trial.config, cost_of(trial));
    extend_prior(brief_.prior, brief_.space, timings);
    if (!family_.has_winner) return;
    std::stable_sort(timings.begin(), timings.end(), [](const auto& a, const auto& b) { return a.second < b.second; });
    size_t lent = 0;
    for (const auto& [config, cost] : timings) {
      const auto point = lent < leaders_lent && std::isfinite(cost) ? brief_.space.point(config) : std::nullopt;
      if (!point || !brief_.space.allows(*point)) continue;
      brief_.guesses.push_back(brief_.space.config(*point));
      ++lent;
    }
  }

  static std::vector<Candidate> others_than(const Config& winner, const Ledger& ledger) {
    std::vector<Candidate> others;
    for (const Config& config : ledger.ranked()) {
      if (config != winner) others.push_back({config, ledger.seconds(config)});
    }
    return others;
  }

  Result make_result(const Verdict& verdict, const Config& winner, double spent) {
    const Ledger& ledger = verdict.ledger;
    const Shape& shape = question_.shape;
    const Trial& trial = ledger.trials().at(winner);
    Result result{.question = question_,
                  .work = workload_.work(shape),
                  .plan = {.config = winner},
                  .default_plan = {.config = usual_},
                  .time = verdict.time,
                  .default_seconds = verdict.default_seconds,
                  .tie = verdict.tie,
                  .uncertain = verdict.uncertain,
                  .checked = trial.checked,
                  .clock = trial.clock,
                  .weak_check = workload_.traits().weak_check,
                  .checked_sizes = workload_.awkward_shapes(winner, shape),
                  .drift = verdict.drift,
                  .trials = count_outcomes(ledger),
                  .worth = verdict.worth,
                  .effort = brief_.budget.effort,
                  .out_of_time = verdict.out_of_time,
                  .exhaustive = verdict.exhaustive,
                  .run = trial.run,
                  .sequence = trial.sequence,
                  .spec = workload_.traits().spec,
                  .device_properties = device_properties()};
    evaluator_.hold_against_ceilings(result);
    result.checked_sizes.push_back(shape);
    for (const auto& [label, config] : workload_.baselines(device_.info(), shape)) {
      if (ledger.is_valid(config))
        result.baselines[label] = result.work.operations / ledger.trials().at(config).seconds();
    }
    survey_sizes(result, ledger, spent);
    result.finished = microseconds_now();
    return result;
  }

  /// Gives the result its plans, and for a user's kernel finds out at which sizes they may be offered.
  void survey_sizes(Result& result, const Ledger& ledger, double spent) {
    const Shape& shape = question_.shape;
    for (Plan* plan : {&result.plan, &result.default_plan}) {
      const Config config = plan->config;
      *plan = plan == &result.plan || ledger.is_valid(config) ? evaluator_.inspected_plan(config)
                                                              : workload_.plan(config, shape);
    }
    result.fallbacks.clear();
    if (workload_.traits().right_at_every_size) return add_portable_fallback(result, ledger);
    // Only resident buffers have guard zones.
    DeviceEvaluator guarded(device_, workload_, shape, Scenario::resident, options_.seed);
    check_other_sizes(result, stand_ins(ledger, result.plan.config), workload_, device_, guarded,
                      seconds_for_other_sizes(whole_budget_, spent), family_.findings);
  }

  /// For the devices that borrow this winner and lack its special unit.
  void add_portable_fallback(Result& result, const Ledger& ledger) const {
    if (special_unit_of(result.plan).empty()) return;
    for (const Candidate& other : stand_ins(ledger, result.plan.config)) {
      Plan plan = workload_.plan(other.config, question_.shape);
      if (!special_unit_of(plan).empty()) continue;
      result.fallbacks = {{std::move(plan), other.seconds, {question_.shape}}};
      return;
    }
  }

  /// A round trip has tried few kernels, so it takes the resident fallbacks, with its own transfers.
  [[nodiscard]] std::vector<Candidate> stand_ins(const Ledger& ledger, const Config& winner) const {
    if (resident_ == nullptr || !resident_->result) return others_than(winner, ledger);
    std::vector<Candidate> others;
    for (const Fallback& fallback : resident_->result->fallbacks)
      others.push_back({with(winner, fallback.plan.config)});
    return others;
  }

  Tuned give_up(const Verdict& verdict) {
    confine();
    const std::string where = fmt::format("{} on {}", heading(question_), device_.info().title());
    return {.question = question_, .failure = why_no_winner(verdict, usual_, where)};
  }

  RemoteDevice& device_;
  const Database& database_;
  const Workload& workload_;
  const TuningOptions& options_;
  Kinship& family_;
  const Tuned* resident_;
  Question question_;
  std::optional<Result> stored_;
  DeviceEvaluator evaluator_;
  Brief brief_;
  Budget whole_budget_;  ///< as if the size stood alone
  Config usual_;         ///< the default
};

}  // namespace

Tuned tune_question(RemoteDevice& device, const Database& database, const Workload& workload, const Shape& shape,
                    const TuningOptions& options, Kinship& family, const TrialObserver& observe,
                    const Tuned* resident) {
  return Tuning(device, database, workload, shape, options, family, resident).run(observe);
}

Tuned compare_with_rivals(RemoteDevice& device, const Database& database, const Workload& workload, const Tuned& tuned,
                          const std::vector<Config>& rivals, const TuningOptions& options, Kinship& family,
                          const TrialObserver& observe) {
  return Tuning(device, database, workload, tuned.question.shape, options, family, nullptr)
      .meet(tuned, rivals, observe);
}

}  // namespace hnstune
