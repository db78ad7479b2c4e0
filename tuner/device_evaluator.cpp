#include "tuner/device_evaluator.hpp"

#include <thread>

namespace hnstune {
namespace {

Json naming(const Workload& workload, Json request) {
  const Traits& traits = workload.traits();
  request.update({{"kernel", traits.name}, {"spec", traits.spec}, {"hash", traits.hash}});
  return request;
}

}  // namespace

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

Json RemoteDevice::call(Json request, const Workload& workload) { return call(naming(workload, std::move(request))); }

void RemoteDevice::build_ahead(const Workload& workload,
                               const std::vector<std::pair<std::string, std::string>>& entries_and_options) {
  while (builders_.size() < entries_and_options.size()) builders_.emplace_back(instance_.runtime);
  auto builder = builders_.begin();
  for (const auto& [entry, options] : entries_and_options) {
    (builder++)->send(instance_, naming(workload, {{"do", "build"}, {"entry", entry}, {"options", options}}));
  }
  builder = builders_.begin();
  for (size_t i = 0; i < entries_and_options.size(); ++i) {
    try {
      builder->await(deadlines_);
      ++builder;
    } catch (const Error&) {
      builder = builders_.erase(builder);
    }
  }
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
  if (trial.ok() && batch_size() > 1) {
    const bool built_ahead = !built_.insert(resolve(workload_.plan(request.config), shape_).options).second;
    if (built_ahead && !request.fresh && ahead_seconds_ > 0 && trial.build_seconds > 0.7 * ahead_seconds_)
      cache_helps_ = false;
  }
  return trial;
}

size_t DeviceEvaluator::batch_size() const {
  // Nearly every trial of a user's kernel needs a build. CPU runtimes leave most of one until the launch.
  const bool builds_dominate = !workload_.traits().spec.empty() && !device_.info().is_cpu();
  return builds_dominate && cache_helps_ ? std::clamp(std::thread::hardware_concurrency() / 2, 1U, 5U) : 1;
}

void DeviceEvaluator::announce(const std::vector<Config>& configs) {
  std::vector<std::pair<std::string, std::string>> programs;
  for (size_t i = 0; i < configs.size() && configs.size() > 1; ++i) {
    const Plan plan = workload_.plan(configs[i]);
    const std::string options = resolve(plan, shape_).options;
    if (built_.insert(options).second) programs.emplace_back(plan.entry, options);
  }
  const Stopwatch watch;
  if (programs.size() > 1) device_.build_ahead(workload_, programs);
  ahead_seconds_ = programs.size() > 1 ? watch.seconds() : 0;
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
