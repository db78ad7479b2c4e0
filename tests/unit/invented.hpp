// An evaluator with invented times and noise, and a clock that only its runs advance.
#pragma once

#include <cmath>

#include "tuner/search/policy.hpp"

namespace hnstune {

class Invented : public Evaluator {
 public:
  /// Zero seconds are a failure.
  explicit Invented(std::function<double(const Config&)> seconds) : seconds_(std::move(seconds)) {}

  Trial evaluate(const Request& request) override {
    requests.push_back(request);
    if (request.check && !request.fresh)
      now = ready_at_.contains(request.config) ? std::max(now, ready_at_[request.config])
                                               : now + build_seconds(request.config);
    const double time = seconds_(request.config);
    Trial trial{request.config, time > 0 && !fails(request) ? Outcome::ok : failure};
    trial.clock = "events";
    for (int i = 0; trial.ok() && i < request.samples; ++i) {
      trial.samples.push_back(time * stretch(now));
      now += trial.samples.back();
    }
    return trial;
  }

  bool has_room() override {
    return std::ranges::count_if(ready_at_, [&](const auto& entry) { return entry.second > now; }) < builders;
  }
  bool prepare(const Config& config, const std::optional<Shape>& /*fresh*/) override {
    if (has_room()) ready_at_.emplace(config, now + build_seconds(config));
    return builders == 0 || (ready_at_.contains(config) && ready_at_[config] <= now);
  }
  void wait() override { now += 0.01; }

  Verdict tune(const Brief& brief, Scenario scenario = Scenario::resident) {
    return search(
        scenario, brief, *this, [this] { return now; }, [this](Trial& trial, double) { recorded.push_back(trial); });
  }

  /// The factor by which load slows a run that starts at this moment.
  std::function<double(double now)> stretch = [](double) { return 1.0; };
  std::function<bool(const Request&)> fails = [](const Request&) { return false; };
  Outcome failure = Outcome::wrong;
  std::function<double(const Config&)> build_seconds = [](const Config&) { return 0.0; };
  double now = 0;
  ptrdiff_t builders = 0;
  std::vector<Request> requests;
  std::vector<Trial> recorded;

 private:
  std::function<double(const Config&)> seconds_;
  std::map<Config, double> ready_at_;
};

inline Space lattice(const std::vector<std::string>& names, size_t values = 8) {
  Space space;
  for (const std::string& name : names) space.parameters.push_back({name, ValueList(Progression{0, 1, values})});
  return space;
}

/// One at a=5 b=2 c=6, whatever d is; a=0 fails.
inline double bowl(const Config& c) {
  return number(c, "a") == 0 ? 0 : 1 + 0.2 * std::hypot(number(c, "a") - 5, number(c, "b") - 2, number(c, "c") - 6);
}

}  // namespace hnstune
