#include "tuner/search/strategy.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"

namespace hnstune {
namespace {

/// Points listed at a time: enough to spread the cost of starting a walk, and few enough to come at once.
constexpr size_t listed_at_once = 64;
/// Points sampled at a time. The model draws its candidates from them, so they far outnumber a search's trials.
constexpr size_t sampled_at_once = 2000;

}  // namespace

std::optional<Point> Exhaustive::ask() {
  while (true) {
    while (next_ < listed_.size() && told_.contains(listed_[next_])) ++next_;
    if (next_ < listed_.size()) return listed_[next_];
    if (walk_ended_) return std::nullopt;
    Listing listing = space_.list(listed_at_once, listed_.empty() ? Point{} : listed_.back());
    walk_ended_ = listing.complete || listing.points.size() < listed_at_once;
    listed_ = std::move(listing.points);
    next_ = 0;
  }
}

void RandomSearch::drop_told() {
  while (!pool_.empty() && told_.contains(pool_.back())) pool_.pop_back();
}

std::optional<Point> RandomSearch::ask() {
  drop_told();
  if (pool_.empty() && !sampling_ended_) {
    pool_ = space_.sample(sampled_at_once, random_);
    const bool found_all_it_can = pool_.size() < sampled_at_once;
    drop_told();
    sampling_ended_ = found_all_it_can || pool_.empty();
  }
  return pool_.empty() ? Exhaustive::ask() : pool_.back();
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
