#include "tuner/device_evaluator.hpp"

namespace hnstune {

Json RemoteDevice::call(const Json& request) {
  const bool used = worker_.has_value();
  if (!used) worker_.emplace(instance_.runtime);
  try {
    Deadlines deadlines = deadlines_;
    if (request.at("do") != "evaluate") deadlines.run = std::max(deadlines.run, Deadlines{}.run);
    return worker_->call(instance_, request, deadlines);
  } catch (const WorkerLost& lost) {
    replace_worker();
    if (used && lost.outcome() == Outcome::crashed) return call(request);
    throw;
  }
}

Json RemoteDevice::call(Json request, const Workload& workload) {
  const Traits& traits = workload.traits();
  request.update({{"kernel", traits.name}, {"spec", traits.spec}, {"hash", traits.hash}});
  return call(request);
}

const Measured& RemoteDevice::measure() {
  measured_ = call({{"do", "measure"}}).get<Measured>();
  try {
    database_.save_measured(info(), *measured_);
  } catch (const Error& error) {
    notify_(fmt::format("The ceilings were not stored. {}", error.what()));
  }
  return *measured_;
}

const Measured& RemoteDevice::ceilings() {
  if (!measured_) measured_ = database_.measured(info());
  if (measured_) return *measured_;
  try {
    return measure();
  } catch (const Error& error) {
    notify_(fmt::format("Going on without the device's ceilings: {}", error.what()));
    replace_worker();
    doubted_ = true;
    return measured_ ? *measured_ : measured_.emplace();
  }
}

bool RemoteDevice::doubt_ceilings() {
  if (std::exchange(doubted_, true)) return false;
  try {
    measure();
  } catch (const WorkerLost&) {
    return false;
  }
  return true;
}

Trial DeviceEvaluator::evaluate(const Request& request) {
  Json message{{"do", "evaluate"},       {"shape", shape_},           {"scenario", scenario_},
               {"seed", seed_},          {"config", request.config},  {"best_seconds", request.best_seconds},
               {"check", request.check}, {"samples", request.samples}};
  if (request.fresh) message["fresh"] = *request.fresh;
  Trial trial{request.config};
  try {
    const Json reply = device_.call(message, workload_);
    if (reply.at("damaged")) device_.replace_worker();
    trial = reply.at("trial");
  } catch (const WorkerLost& lost) {
    trial.outcome = lost.outcome();
    trial.cause = lost.what();
  }
  if (trial.ok() && request.samples > 0) judge_plausibility(trial);
  return trial;
}

std::optional<Trial> DeviceEvaluator::confirm(const Config& config) {
  std::vector<Shape> shapes = workload_.awkward_shapes(config, shape_);
  shapes.push_back(shape_);
  for (const Shape& shape : shapes) {
    Trial trial = evaluate({config, 0, true, 0, shape});
    if (trial.ok()) continue;
    trial.cause =
        fmt::format("on fresh inputs{}{}: {}", shape.empty() ? "" : " of size ", to_string(shape), trial.cause);
    return trial;
  }
  return std::nullopt;
}

Trial DeviceEvaluator::time_in_rounds(const Config& config, int rounds) {
  Trial first = evaluate({config});
  first.samples = {first.seconds()};
  while (first.ok() && std::ssize(first.samples) < rounds) {
    Trial again = evaluate({config, 0, false});
    if (!again.ok()) return again;
    first.samples.push_back(again.seconds());
  }
  return first;
}

Bound DeviceEvaluator::bound(const Config& config) {
  const Demand demand = workload_.demand(config, shape_);
  if (demand.bytes_in + demand.bytes_out + demand.popcounts == 0) return {};
  return least_time(demand, scenario_, device_.info(), device_.ceilings());
}

void DeviceEvaluator::judge_plausibility(Trial& trial) {
  const auto too_fast = [&] { return bound(trial.config).seconds > 1.5 * trial.seconds(); };
  if (*std::min_element(trial.samples.begin(), trial.samples.end()) <= 0) {
    trial.cause = "the driver reported a time of zero";
  } else if (too_fast() && (!device_.doubt_ceilings() || too_fast())) {
    const Bound broken = bound(trial.config);
    trial.cause = fmt::format("{:.1f} times the measured {}", broken.seconds / trial.seconds(), broken.ceiling);
  }
  if (!trial.cause.empty()) trial.outcome = Outcome::implausible;
}

}  // namespace hnstune
