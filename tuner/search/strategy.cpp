#include "tuner/search/strategy.hpp"

#include "core/error.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"

namespace hnstune {

std::optional<Point> Exhaustive::ask() {
  for (std::vector<Point> next; !(next = space_.list(1, last_)).empty() && next[0] != last_;) {
    last_ = next[0];
    if (!told_.contains(last_)) return last_;
  }
  if (space_.parameters.empty() && told_.empty()) return Point{};
  return std::nullopt;
}

std::optional<Point> RandomSearch::ask() {
  for (int refills = 0; refills < 2; ++refills) {
    while (!pool_.empty() && told_.contains(pool_.back())) pool_.pop_back();
    if (!pool_.empty()) return pool_.back();
    if (refills == 0) refill();
  }
  return Exhaustive::ask();
}

void extend_prior(Prior& prior, const Space& space, const std::vector<std::pair<Config, double>>& timings) {
  std::vector<double> times(timings.size());
  std::transform(timings.begin(), timings.end(), times.begin(), [](const auto& timing) { return timing.second; });
  const std::vector<double> scores = normal_scores(times);
  for (size_t i = 0; i < timings.size(); ++i) {
    if (const auto point = space.point(timings[i].first)) prior.emplace(*point, scores[i]);
  }
}

std::unique_ptr<Strategy> make_strategy(const std::string& name, const Space& space, uint64_t seed,
                                        const Prior& prior) {
  if (name == "model") return make_model_strategy(space, seed, prior);
  if (name == "random") return std::make_unique<RandomSearch>(space, seed);
  if (name == "exhaustive") return std::make_unique<Exhaustive>(space);
  refuse("The strategy {} is none of {}.", excerpt(name), fmt::join(strategy_names, ", "));
}

}  // namespace hnstune
