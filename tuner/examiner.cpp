#include "tuner/examiner.hpp"

#include <fmt/format.h>

#include "core/clock.hpp"
#include "opencl/pipeline.hpp"
#include "tuner/sampling.hpp"

namespace hnstune {

Examiner::Bench Examiner::set_up(const std::shared_ptr<const Workload>& workload, const Shape& shape, uint64_t seed) {
  return {workload, workload->problem(session_, shape, seed), std::make_unique<Resident>(session_)};
}

Trial Examiner::examine(const std::shared_ptr<const Workload>& workload, const Shape& shape, uint64_t seed,
                        Scenario scenario, const Request& request) {
  const std::string key = fmt::format("{} {} {}", workload->traits().hash, to_string(shape), seed);
  if (!request.fresh && key != key_) {
    kept_.reset();
    kept_ = std::make_unique<Bench>(set_up(workload, shape, seed));
    key_ = key;
  }
  // The kept buffers make way for fresh ones, so that the device never holds two problems.
  if (request.fresh && kept_) kept_->resident = std::make_unique<Resident>(session_);
  Bench fresh = request.fresh ? set_up(workload, *request.fresh, seed + 1) : Bench{};
  Bench& bench = request.fresh ? fresh : *kept_;

  Trial trial{request.config};
  trial.checked = request.check ? bench.problem->reference() : "";
  const double built_before = session_.build_seconds();
  try {
    const auto fault =
        scenario == Scenario::resident ? run_resident(bench, request, trial) : run_round_trip(bench, request, trial);
    if (fault) {
      trial.outcome = Outcome::wrong;
      trial.cause = *fault;
    }
  } catch (const BuildFailure& failure) {
    trial.outcome = Outcome::build_failed;
    trial.cause = failure.what();
  } catch (const cl::Error& error) {
    trial.outcome = Outcome::launch_failed;
    trial.cause = describe(error);
    // The codes from CL_INVALID_PROGRAM to here refuse a call before anything runs.
    damaged_ = error.err() > CL_INVALID_PROGRAM || error.err() < CL_INVALID_WORK_ITEM_SIZE;
  }
  trial.build_seconds = session_.build_seconds() - built_before;
  if (trial.outcome == Outcome::wrong)
    bench.resident = std::make_unique<Resident>(session_);  // It may have spoilt inputs.
  return trial;
}

std::optional<std::string> Examiner::run_resident(Bench& bench, const Request& request, Trial& trial) {
  Resident& resident = *bench.resident;
  resident.bind(bench.problem->prepare(request.config));
  // Twice, since the first launch may include a late compile.
  const auto hopeless = [&] { return resident.time_sliver() > std::max(request.best_seconds, 0.01); };
  if (request.check && request.best_seconds > 0 && hopeless() && hopeless()) {  // NOLINT(misc-redundant-expression)
    trial.outcome = Outcome::timeout;
    trial.cause = "given up: a sliver of its work took longer than a whole run of the leader";
    return std::nullopt;
  }
  trial.local_bytes = resident.run_once(request.check);
  if (request.check) {
    if (auto overrun = resident.collect()) {
      damaged_ = true;
      return overrun;
    }
    if (auto fault = bench.problem->check()) return fault;
  }
  trial.samples = take_samples(request.samples, request.best_seconds, [&] {
    resident.restore();
    return timer_.time([&](Launcher& l) { resident.enqueue(l); });
  });
  trial.clock = timer_.trusts_events() ? "events" : "host";
  return std::nullopt;
}

std::optional<std::string> Examiner::run_round_trip(Bench& bench, const Request& request, Trial& trial) {
  bench.resident = std::make_unique<Resident>(session_);  // Frees the device's memory.
  Pipeline pipeline(session_, bench.problem->prepare(request.config), parse_transfer(buffers_of(request.config)));
  const auto time = [&] {
    pipeline.restore();
    session_.announce(Phase::run);
    const Stopwatch watch;
    pipeline.run();
    return watch.seconds();
  };
  if (request.check) pipeline.poison();
  time();
  session_.announce(Phase::prepare);
  trial.local_bytes = pipeline.local_bytes();
  if (auto fault = request.check ? bench.problem->check() : std::nullopt) return fault;
  trial.samples = take_samples(std::min(request.samples, 5), request.best_seconds, time);
  trial.clock = "host";
  // Only a later run shows whether reused buffers really carry the data.
  return request.check ? bench.problem->check() : std::nullopt;
}

}  // namespace hnstune
