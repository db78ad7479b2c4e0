#include "worker/examiner.hpp"

#include "core/clock.hpp"
#include "opencl/pipeline.hpp"
#include "opencl/timer.hpp"
#include "worker/sampling.hpp"

namespace hnstune {
namespace {

/// A sample of the work that is quicker than this proves nothing: a stall could take as long.
constexpr double least_telling_seconds = 0.01;
/// Each takes as long as the copies of all its data.
constexpr int most_round_trip_samples = 5;

/// Whether a sample of its work takes longer than the whole of the leader's.
bool is_hopeless(Resident& resident, double best_seconds, bool by_events) {
  const double limit = std::max(best_seconds, least_telling_seconds);
  for (size_t sample = 0; sample < resident.sample_count(); ++sample) {
    const auto is_over = [&] { return resident.time_sample(sample, by_events) > limit; };
    // Twice, since the first may have met a stall or a late compile.
    if (is_over() && is_over()) return true;  // NOLINT(misc-redundant-expression)
  }
  return false;
}

/// What is wrong with the results. The full check has the last word on any that the quick test does not pass.
std::optional<std::string> fault_in_results(Resident& resident, const Problem& problem, bool quickly) {
  const bool passed = quickly && resident.meets_expectations();
  resident.download_results(passed);
  return passed ? problem.check_the_rest() : problem.check();
}

/// The usual poison is NaN and nearly the largest int, which a minimum or a maximum passes over. These it does not.
std::optional<std::string> fault_with_other_poisons(Resident& resident, const Problem& problem) {
  std::optional<std::string> fault;
  for (const uint32_t word : {0U, 0xfeffffffU, 0x7effffffU}) {
    resident.set_poison(word);
    resident.run_once(true);
    const auto stray = resident.find_stray_write(0);
    fault = stray ? stray->description : fault_in_results(resident, problem, true);
    if (!fault) continue;
    *fault += fmt::format(", once scratch and WriteOnly memory start as {:#010x}; fill what is read", word);
    break;
  }
  resident.set_poison(poison_word);
  return fault;
}

}  // namespace

double Examiner::time_host(const std::shared_ptr<const Workload>& workload, const remote::ProblemId& id) {
  constexpr int most_runs = 9;
  constexpr double patience = 0.1;
  Problem& work = problem(workload, id);
  resident_.reset();  // The host writes where its results go.
  std::vector<double> times;
  for (const Stopwatch all; times.empty() || (times.size() < most_runs && all.seconds() < patience);) {
    const Stopwatch watch;
    const double share = work.run_on_host();
    if (share == 0) return 0;
    times.push_back(watch.seconds() / share);
  }
  return median(times);
}

Problem& Examiner::problem(const std::shared_ptr<const Workload>& workload, const remote::ProblemId& id) {
  if (std::string key = fmt::format("{} {} {}", id.kernel.hash, to_string(id.shape), id.seed); key != key_) {
    key_.clear();
    resident_.reset();
    problem_.reset();
    workload_ = workload;
    problem_ = workload->problem(session_, id.shape, id.seed);
    key_ = std::move(key);
  }
  return *problem_;
}

remote::Evaluation Examiner::evaluate(const std::shared_ptr<const Workload>& workload, const remote::Evaluate& order) {
  const Request& request = order.request;
  const bool resident = order.scenario == Scenario::resident;
  // The kept buffers make way, so that the device never holds two problems.
  if (request.fresh || !resident) resident_.reset();
  const auto fresh =
      request.fresh ? workload->problem(session_, *request.fresh, fresh_problem(order.problem, *request.fresh).seed)
                    : nullptr;
  Problem& used = fresh ? *fresh : problem(workload, order.problem);

  remote::Evaluation evaluation{{request.config}};
  Trial& trial = evaluation.trial;
  const auto fail_as = [&](Outcome outcome, const std::string& cause) {
    std::tie(trial.outcome, trial.cause) = std::tie(outcome, cause);
  };
  const double built_before = session_.build_seconds();
  try {
    session_.group_limit_binds = false;  // A reference is no candidate: it gets the benefit of the doubt.
    std::vector<Part> parts = used.prepare(request.config);
    session_.group_limit_binds = order.group_limit_binds;
    trial.checked = request.check ? used.reference() : "";
    const auto fault = resident ? run_resident(used, std::move(parts), order, evaluation)
                                : run_round_trip(used, std::move(parts), request, trial);
    if (fault) fail_as(Outcome::wrong, *fault);
  } catch (const BuildFailure& failure) {
    fail_as(Outcome::build_failed, failure.what());
  } catch (const LaunchRefused& refusal) {
    fail_as(Outcome::launch_failed, refusal.what());
    evaluation.over_group_limit = dynamic_cast<const OverGroupLimit*>(&refusal) != nullptr;
  } catch (const cl::Error& error) {
    fail_as(Outcome::launch_failed, describe(error));
    // The codes from CL_INVALID_PROGRAM to here refuse a call before anything runs.
    evaluation.damaged = error.err() > CL_INVALID_PROGRAM || error.err() < CL_INVALID_WORK_ITEM_SIZE;
  }
  session_.group_limit_binds = false;
  trial.build_seconds = session_.build_seconds() - built_before;
  if (fresh || trial.outcome == Outcome::wrong) resident_.reset();  // A wrong one may have spoilt the inputs.
  return evaluation;
}

std::optional<std::string> Examiner::run_resident(Problem& problem, std::vector<Part> parts,
                                                  const remote::Evaluate& order, remote::Evaluation& evaluation) {
  const Request& request = order.request;
  Trial& trial = evaluation.trial;
  Resident& resident = resident_ ? *resident_ : resident_.emplace(session_);
  resident.bind(std::move(parts));
  if (request.may_give_up() && is_hopeless(resident, request.best_seconds, order.by_events)) {
    trial.outcome = Outcome::timeout;
    trial.cause = fmt::format("{}: a small part of its work took longer than a whole run of the leader", given_up);
    return std::nullopt;
  }
  const double first_run = resident.run_once(request.check);
  if (request.check) {
    if (const auto stray = resident.find_stray_write(request.fresh ? SIZE_MAX : Resident::usually_watched_bytes)) {
      evaluation.damaged = !stray->contained;
      return stray->description;
    }
    // The quick test alone never passes a winner.
    if (auto fault = fault_in_results(resident, problem, request.best_seconds > 0)) return fault;
    // For one that stands alone, as a winner does, but not at each of its other sizes.
    if (request.best_seconds == 0 && (!request.fresh || request.samples > 0) && resident.may_read_poison()) {
      if (auto fault = fault_with_other_poisons(resident, problem)) return fault;
    }
  }
  const Timer timer(session_, order.by_events);
  // The first run counts too, where a cold start would not mislead.
  const bool is_long_repeat = !request.check && first_run >= Request::long_run_seconds;
  bool first_counts =
      order.by_events && first_run > 0 && (is_long_repeat || request.is_rough() || has_lost({first_run}, request));
  trial.samples = take_samples(request.samples, request, [&] {
    if (std::exchange(first_counts, false)) return first_run;
    resident.restore();
    return timer.time([&](Launcher& launcher) { resident.enqueue(launcher); }, resident.is_repeatable());
  });
  trial.clock = order.by_events ? "events" : "host";
  return std::nullopt;
}

std::optional<std::string> Examiner::run_round_trip(Problem& problem, std::vector<Part> parts, const Request& request,
                                                    Trial& trial) {
  const bool reads_outputs = !std::all_of(parts.begin(), parts.end(), std::mem_fn(&Part::keeps_to_access));
  Pipeline pipeline(session_, std::move(parts), parse_transfer(buffers_of(request.config)));
  const auto time = [&](bool poisoned) {
    if (poisoned) pipeline.poison();
    pipeline.restore();
    session_.announce(Activity::run);
    const Stopwatch watch;
    pipeline.run();
    const double seconds = watch.seconds();
    session_.announce(Activity::prepare);
    return seconds;
  };
  time(request.check);
  if (auto fault = request.check ? problem.check() : std::nullopt) return fault;
  trial.samples =
      take_samples(std::min(request.samples, most_round_trip_samples), request, [&] { return time(reads_outputs); });
  trial.clock = "host";
  if (!request.check) return std::nullopt;
  // Only a later run shows whether reused buffers really carry the data.
  time(true);
  return problem.check();
}

}  // namespace hnstune
