// The default search: after a few random points, the one whose predicted score has the lowest confidence bound.
#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <numeric>
#include <set>

#include "core/statistics.hpp"
#include "tuner/search/gaussian_process.hpp"
#include "tuner/search/strategy.hpp"

namespace hnstune {
namespace {

/// Random trials before the model chooses. With fewer, it learns its weights from chance.
constexpr size_t opening_trials = 10;
/// Bounds the cost of one choice, which grows with the square of it.
constexpr size_t most_modelled = 160;
/// Deviations below the mean. The optimum of a tuning space is often isolated, so doubt is worth a lot.
constexpr double boldness = 4.0;
/// In standard deviations of the score: enough to prefer a program that is already built among equals.
constexpr double cost_of_a_build = 0.15;
/// Random candidates for one choice. They only have to find a good slope, and they take most of its time.
constexpr size_t random_candidates = 1000;
/// The fastest points so far, whose neighbours are always candidates. More than one, as a space has several peaks.
constexpr size_t leaders = 4;
/// The best candidates move to their best neighbours a few times, which reaches points that no sample holds.
constexpr size_t climbers = 4, climbs = 2;
/// Values of one parameter among a point's neighbours, so that a long list does not swamp the rest.
constexpr size_t most_neighbours = 32;
/// A prior's best points, which are always candidates: few beside the random ones.
constexpr size_t most_favourites = 200;
/// A prior's model is fitted only once, so it takes all its steps of learning then.
constexpr int prior_learning_steps = 10;
/// A prior starts half trusted, as firmly as if this many trials had shown it, so that a few can overturn it.
constexpr double initial_trust = 0.5, initial_trust_trials = 5;

using Observations = std::vector<std::pair<double, Point>>;

/// The better half of what the model can hold, and an even spread of the rest, with their values.
std::pair<std::vector<Point>, std::vector<double>> training_set(const Observations& sorted) {
  std::pair<std::vector<Point>, std::vector<double>> set;
  const size_t half = most_modelled / 2;
  for (size_t i = 0; i < std::min(sorted.size(), most_modelled); ++i) {
    const size_t at =
        i < half || sorted.size() <= most_modelled ? i : half + (i - half) * (sorted.size() - half) / half;
    set.first.push_back(sorted[at].second);
    set.second.push_back(sorted[at].first);
  }
  return set;
}

class ModelSearch : public RandomSearch {
 public:
  ModelSearch(const Space& space, uint64_t seed, const Prior& prior)
      : RandomSearch(space, seed), model_(space), prior_(prior) {
    if (prior.empty()) return;
    for (const auto& [point, score] : prior) favourites_.emplace_back(score, point);
    std::sort(favourites_.begin(), favourites_.end());
    auto [points, scores] = training_set(favourites_);
    prior_model_.emplace(space).fit(std::move(points), scores, prior_learning_steps);
    favourites_.resize(std::min<size_t>(favourites_.size(), most_favourites));
  }

  std::optional<Point> ask() override {
    auto random_point = RandomSearch::ask();
    if (!random_point) return std::nullopt;
    // With a prior, every other opening trial is one of its best, from ever further down its list.
    if (told_.size() < opening_trials && told_.size() % 2 == 0) {
      for (size_t i = told_.size() * told_.size(); i < favourites_.size(); ++i) {
        if (is_open(favourites_[i].second)) return favourites_[i].second;
      }
    }
    if (seen_.size() < opening_trials || !std::isfinite(seen_[0].first)) return random_point;
    fit();
    std::vector<Point> candidates{*random_point};
    for (size_t i = 0; i < random_candidates && !pool_.empty(); ++i)
      candidates.push_back(pool_[random_.below(pool_.size())]);
    for (size_t i = 0; i < leaders; ++i) add_neighbours(seen_[i].second, candidates);
    for (const auto& favourite : favourites_) {
      if (is_open(favourite.second)) candidates.push_back(favourite.second);
    }
    // Climbs from the most promising candidates to their neighbours.
    for (size_t round = 0;; ++round) {
      candidates = most_promising(std::move(candidates), climbers);
      if (round == climbs) return candidates[0];
      for (const Point& point : std::vector(candidates)) add_neighbours(point, candidates);
    }
  }

  void reserve(const Point& point) override {
    RandomSearch::reserve(point);
    pending_.insert(point);
  }

  void tell(const Point& point, double seconds) override {
    pending_.erase(point);
    RandomSearch::tell(point, seconds);
    built_.insert(program_of(point));
    const std::pair observation(seconds, point);
    seen_.insert(std::upper_bound(seen_.begin(), seen_.end(), observation), observation);
  }

 private:
  [[nodiscard]] Point program_of(Point point) const {
    for (size_t p = 0; p < point.size(); ++p) point[p] = space_.parameters[p].needs_build ? point[p] : 0;
    return point;
  }

  bool is_open(const Point& point) {
    const auto [entry, added] = valid_.try_emplace(point);
    if (added) entry->second = space_.allows(point);
    return entry->second && !told_.contains(point);
  }

  void add_neighbours(const Point& centre, std::vector<Point>& candidates) {
    for (size_t p = 0; p < centre.size(); ++p) {
      const size_t values = space_.parameters[p].values.size();
      Point point = centre;
      for (size_t i = 0; i < std::min(values, most_neighbours); ++i) {
        // Of a long list, the nearest values and some at random.
        const size_t nearby = (centre[p] + values + i - most_neighbours / 4) % values;
        point[p] = static_cast<uint16_t>(values <= most_neighbours ? i
                                         : i < most_neighbours / 2 ? nearby
                                                                   : random_.below(values));
        if (is_open(point)) candidates.push_back(point);
      }
    }
  }

  /// What the prior expects of each point, or zeros without one.
  std::vector<double> expectations(const std::vector<Point>& points) {
    std::vector<double> expected(points.size());
    if (!prior_model_) return expected;
    std::vector<Point> unknown;
    std::copy_if(points.begin(), points.end(), std::back_inserter(unknown),
                 [&](const Point& p) { return !prior_.contains(p); });
    const auto predicted = prior_model_->predict(unknown);
    for (size_t i = 0; i < unknown.size(); ++i) prior_[unknown[i]] = predicted.mean[i];
    std::transform(points.begin(), points.end(), expected.begin(), [&](const Point& p) { return prior_.at(p); });
    return expected;
  }

  /// The model learns what the prior leaves unexplained. The prior counts for as much as it has been right so far.
  void fit() {
    auto [points, times] = training_set(seen_);
    std::vector<double> scores = normal_scores(times);
    const std::vector<double> expected = expectations(points);
    const double mean = std::accumulate(expected.begin(), expected.end(), 0.0) / static_cast<double>(expected.size());
    double agreement = initial_trust * initial_trust_trials;
    double spread = initial_trust_trials;
    for (size_t i = 0; i < scores.size(); ++i) {
      agreement += scores[i] * (expected[i] - mean);
      spread += (expected[i] - mean) * (expected[i] - mean);
    }
    trust_ = std::clamp(agreement / spread, 0.0, 1.0);
    for (size_t i = 0; i < scores.size(); ++i) scores[i] -= trust_ * (expected[i] - mean);
    model_.fit(points, scores, pending_.empty() ? 1 : 0);
    if (pending_.empty()) return;
    // Points under way count as having come out as predicted, which removes the doubt around them.
    const std::vector<Point> pending(pending_.begin(), pending_.end());
    const auto predicted = model_.predict(pending);
    points.insert(points.end(), pending.begin(), pending.end());
    scores.insert(scores.end(), predicted.mean.begin(), predicted.mean.end());
    model_.fit(std::move(points), scores, 1);
  }

  std::vector<Point> most_promising(std::vector<Point> candidates, size_t count) {
    std::sort(candidates.begin(), candidates.end());
    candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());
    std::erase_if(candidates, [&](const Point& point) { return told_.contains(point); });
    const auto prediction = model_.predict(candidates);
    const std::vector<double> expected = expectations(candidates);
    Observations bounds;
    for (size_t c = 0; c < candidates.size(); ++c) {
      const double cost = built_.contains(program_of(candidates[c])) ? 0 : cost_of_a_build;
      bounds.emplace_back(prediction.mean[c] + trust_ * expected[c] - boldness * prediction.deviation[c] + cost,
                          std::move(candidates[c]));
    }
    candidates.resize(std::min(count, bounds.size()));
    std::partial_sort(bounds.begin(), bounds.begin() + std::ssize(candidates), bounds.end());
    for (size_t c = 0; c < candidates.size(); ++c) candidates[c] = std::move(bounds[c].second);
    return candidates;
  }

  GaussianProcess model_;
  Observations seen_;  ///< fastest first
  std::set<Point> built_, pending_;
  std::map<Point, bool> valid_;
  Prior prior_;
  std::optional<GaussianProcess> prior_model_;
  Observations favourites_;
  double trust_ = 0;
};

}  // namespace

std::unique_ptr<Strategy> make_model_strategy(const Space& space, uint64_t seed, const Prior& prior) {
  return std::make_unique<ModelSearch>(space, seed, prior);
}

}  // namespace hnstune
