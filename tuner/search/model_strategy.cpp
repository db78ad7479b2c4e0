// The default search: after a few random points, the one whose predicted score has the lowest confidence bound.
#include <algorithm>
#include <cmath>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "core/statistics.hpp"
#include "tuner/search/cost_model.hpp"
#include "tuner/search/gaussian_process.hpp"
#include "tuner/search/strategy.hpp"

namespace hnstune {
namespace {

/// Random trials before the model chooses. Few, since its doubt spreads the next ones better than chance does.
constexpr size_t opening_trials = 5;
/// Points at a fit, whose cost grows with the square of it.
constexpr size_t most_modelled = 160;
/// A fit is dear, so it lasts until the points have grown by one in so many, and then takes a few steps of learning.
constexpr size_t refit_divisor = 6;
constexpr int learning_steps = 2;
/// Deviations below the mean. The optimum of a tuning space is often isolated, so doubt is worth a lot.
constexpr double boldness = 4.0;
/// In standard deviations of the score: enough to prefer a program that is already built among equals.
constexpr double cost_of_a_build = 0.15;
/// In the same unit, for each factor of e in a point's cost. More would shun a dear optimum.
constexpr double thrift = 1;
/// In the same unit, for each uneven size, as hardware favours powers of two. It has halved after so many trials.
constexpr double cost_of_unevenness = 0.8, unevenness_trials = 50;
/// The share of speed in a score. The rest is rank, which resolves the slow points but hides a leap at the top.
constexpr double share_of_speed = 0.4;
/// Random candidates drawn at each fit. They only have to find a good slope, and they take most of its time.
constexpr size_t random_candidates = 1000;
/// Neighbours pile up between fits. This many call for a new one, which bounds time and memory in a wide space.
constexpr size_t most_candidates = 10000;
/// The fastest points so far, whose neighbours are always candidates. More than one, as a space has several peaks.
constexpr size_t leaders = 4;
/// The best candidates move to their best neighbours a few times, which reaches points that no sample holds.
constexpr size_t climbers = 4, climbs = 2;
/// Values of one parameter among a point's neighbours, so that a long list does not swamp the rest.
constexpr size_t most_neighbours = 32;
/// A point with more neighbours in all offers about this many at random, which keeps a choice quick in a wide space.
constexpr size_t neighbours_offered = 100;
/// Beyond this many points, the untried ones are forgotten: a few tens of megabytes.
constexpr size_t most_entries = 100000;
/// A prior's best points, which are always candidates: few beside the random ones.
constexpr size_t most_favourites = 200;
/// A prior's model is fitted only once, so it takes all its steps of learning then.
constexpr int prior_learning_steps = 10;
/// A prior starts half trusted, as firmly as if this many trials had shown it, so that a few can overturn it.
constexpr double initial_trust = 0.5, initial_trust_trials = 5;
/// Its trust has halved after so many trials, since a prior can be right about most points and wrong about the best.
constexpr double prior_trials = 25;

/// The better half of what the model can hold, and an even spread of the rest.
template <class T>
std::vector<T> training_set(const std::vector<T>& sorted) {
  if (sorted.size() <= most_modelled) return sorted;
  const size_t half = most_modelled / 2;
  std::vector<T> set(sorted.begin(), sorted.begin() + half);
  for (size_t i = 0; i < half; ++i) set.push_back(sorted[half + i * (sorted.size() - half) / half]);
  return set;
}

/// Lower is faster, with a mean of 0 and a deviation near 1.
std::vector<double> scores_of(const std::vector<double>& times) {
  const double best = *std::min_element(times.begin(), times.end());
  Eigen::ArrayXd speeds(times.size());
  std::transform(times.begin(), times.end(), speeds.begin(),
                 [&](double time) { return time > best ? best / time : 1; });
  speeds -= speeds.mean();
  speeds = speeds.matrix().normalized() * std::sqrt(speeds.size());
  std::vector<double> scores = normal_scores(times);
  for (Eigen::Index i = 0; i < speeds.size(); ++i) scores[i] = std::lerp(scores[i], -speeds[i], share_of_speed);
  return scores;
}

struct PointHash {
  size_t operator()(const Point& point) const {
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(point.data()), point.size() * sizeof point[0]});
  }
};

/// What is known of a point that the search has come across.
struct PointEntry {
  Point point;
  bool open = false;   ///< valid, and neither reserved nor told
  bool taken = false;  ///< reserved or told
  int uneven_sizes = 0;
  double seconds = NAN;   ///< until it is told
  double expected = 0;    ///< by the prior
  bool* built = nullptr;  ///< shared by the points of one program
  /// The last fits since which it has been in the model, a candidate, and a centre whose neighbours are candidates.
  size_t modelled_in = 0, candidate_in = 0, centre_in = 0;
};

class ModelSearch : public RandomSearch {
 public:
  ModelSearch(const Space& space, uint64_t seed, const Prior& prior)
      : RandomSearch(space, seed), model_(space), costs_(space), prior_(prior) {
    if (prior.empty()) return;
    std::vector<std::pair<double, Point>> sorted;
    for (const auto& [point, score] : prior) sorted.emplace_back(score, point);
    std::sort(sorted.begin(), sorted.end());
    std::vector<Point> points;
    std::vector<double> scores;
    for (const auto& [score, point] : training_set(sorted)) {
      points.push_back(point);
      scores.push_back(score);
    }
    prior_model_.emplace(space).fit(points, scores, prior_learning_steps, 0);
    for (size_t i = 0; i < std::min(sorted.size(), most_favourites); ++i) favourites_.push_back(sorted[i].second);
  }

  std::optional<Point> ask() override {
    auto random_point = RandomSearch::ask();
    if (!random_point) return std::nullopt;
    // With a prior, every other opening trial is one of its best, from ever further down its list.
    if (told_.size() < opening_trials && told_.size() % 2 == 0) {
      for (size_t i = told_.size() * told_.size(); i < favourites_.size(); ++i) {
        if (entry_of(favourites_[i]).open) return favourites_[i];
      }
    }
    if (ranked_.size() < opening_trials || !std::isfinite(ranked_[0]->seconds)) return random_point;
    update_model();
    offer(entry_of(*random_point));
    for (size_t i = 0; i < std::min(leaders, ranked_.size()); ++i) offer_neighbours(*ranked_[i]);
    // Climbs from the most promising candidates to their neighbours.
    Bounds bounds;
    for (size_t round = 0, first = 0;; ++round) {
      add_bounds(std::exchange(first, candidates_.size()), bounds);
      const size_t kept = std::min(climbers, bounds.size());
      std::partial_sort(bounds.begin(), bounds.begin() + static_cast<ptrdiff_t>(kept), bounds.end());
      bounds.resize(kept);
      if (round == climbs) return bounds.empty() ? random_point : candidates_[bounds[0].second]->point;
      for (const auto& [bound, c] : bounds) offer_neighbours(*candidates_[c]);
    }
  }

  void reserve(const Point& point) override {
    RandomSearch::reserve(point);
    take(point);
  }

  void tell(const Point& point, double seconds) override {
    RandomSearch::tell(point, seconds);
    PointEntry& told = take(point);
    if (!std::isnan(told.seconds)) std::erase(ranked_, &told);
    told.seconds = seconds;
    const auto slower = [](double time, const PointEntry* other) { return time < other->seconds; };
    ranked_.insert(std::upper_bound(ranked_.begin(), ranked_.end(), seconds, slower), &told);
  }

  void charge(const Point& point, double seconds) override { costs_.charge(point, seconds); }

 private:
  using Bounds = std::vector<std::pair<double, size_t>>;  ///< each with the number of its candidate

  PointEntry& entry_of(const Point& point) {
    const auto [place, added] = entries_.try_emplace(point);
    PointEntry& entry = place->second;
    if (added) entry.open = space_.allows(point);
    if (added && entry.open) describe(entry, point);
    return entry;
  }

  void describe(PointEntry& entry, Point point) {
    entry.point = point;
    entry.uneven_sizes = uneven_sizes(space_, point);
    if (prior_model_) entry.expected = prior_.contains(point) ? prior_.at(point) : prior_model_->fitted_mean(point);
    for (size_t p = 0; p < point.size(); ++p) point[p] = space_.parameters[p].needs_build ? point[p] : 0;
    entry.built = &built_[point];
  }

  PointEntry& take(const Point& point) {
    PointEntry& entry = entry_of(point);
    if (!entry.built) describe(entry, point);
    if (!std::exchange(entry.taken, true)) fresh_.push_back(&entry);
    entry.open = false;
    *entry.built = true;
    return entry;
  }

  void offer(PointEntry& entry) {
    if (entry.open && std::exchange(entry.candidate_in, fits_) != fits_) candidates_.push_back(&entry);
  }

  void offer_neighbours(PointEntry& centre) {
    if (std::exchange(centre.centre_in, fits_) == fits_) return;
    size_t neighbours = 0;
    for (const Parameter& parameter : space_.parameters)
      neighbours += std::min(parameter.values.size(), most_neighbours) - 1;
    for (size_t p = 0; p < centre.point.size(); ++p) {
      const size_t values = space_.parameters[p].values.size();
      Point point = centre.point;
      for (size_t i = 0; i < std::min(values, most_neighbours); ++i) {
        // Of a long list, the nearest values and some at random.
        const size_t nearby = (centre.point[p] + values + i - most_neighbours / 4) % values;
        point[p] = static_cast<uint16_t>(values <= most_neighbours ? i
                                         : i < most_neighbours / 2 ? nearby
                                                                   : random_.below(values));
        if (neighbours <= neighbours_offered || random_.below(neighbours) < neighbours_offered) offer(entry_of(point));
      }
    }
  }

  /// What the prior leaves unexplained of each modelled point. The prior counts for as much as it has been right.
  std::vector<double> unexplained_scores() {
    std::vector<double> times;
    double mean = 0;
    for (const PointEntry* entry : modelled_) {
      if (std::isnan(entry->seconds)) continue;
      times.push_back(entry->seconds);
      mean += (entry->expected - mean) / static_cast<double>(times.size());
    }
    const std::vector<double> known = scores_of(times);
    std::vector<double> scores(modelled_.size(), NAN);
    double agreement = initial_trust * initial_trust_trials;
    double spread = initial_trust_trials;
    for (size_t i = 0, next = 0; i < scores.size(); ++i) {
      if (std::isnan(modelled_[i]->seconds)) continue;
      scores[i] = known[next++];
      agreement += scores[i] * (modelled_[i]->expected - mean);
      spread += std::pow(modelled_[i]->expected - mean, 2);
    }
    const double age = static_cast<double>(ranked_.size()) / prior_trials;
    trust_ = std::clamp(agreement / spread, 0.0, 1.0) / (1 + age * age);
    for (size_t i = 0; i < scores.size(); ++i) scores[i] -= trust_ * (modelled_[i]->expected - mean);
    return scores;
  }

  /// Learns the weights from the told points, and draws new candidates.
  void refit() {
    ++fits_;
    modelled_ = training_set(ranked_);
    std::erase_if(fresh_, [](const PointEntry* entry) { return !std::isnan(entry->seconds); });
    std::vector<Point> points;
    points.reserve(modelled_.size());
    for (const PointEntry* entry : modelled_) points.push_back(entry->point);
    model_.fit(points, unexplained_scores(), learning_steps, fresh_.size() + modelled_.size() / refit_divisor);
    candidates_.clear();
    if (entries_.size() > most_entries) {
      std::erase_if(entries_, [](const auto& entry) { return !entry.second.taken; });
      std::erase_if(built_, [](const auto& program) { return !program.second; });
    }
    for (size_t i = 0; i < random_candidates && !pool_.empty(); ++i)
      offer(entry_of(pool_[random_.below(pool_.size())]));
    for (const Point& favourite : favourites_) offer(entry_of(favourite));
  }

  void update_model() {
    const auto is_new = [&](const PointEntry* entry) { return entry->modelled_in != fits_; };
    const size_t added = std::count_if(fresh_.begin(), fresh_.end(), is_new);
    if (fits_ == 0 || added > model_.room() || candidates_.size() > most_candidates) refit();
    for (PointEntry* entry : fresh_) {
      if (std::exchange(entry->modelled_in, fits_) == fits_) continue;
      modelled_.push_back(entry);
      model_.add(entry->point);
    }
    model_.set_scores(unexplained_scores());
  }

  /// What counts for or against a candidate besides the model.
  [[nodiscard]] double handicap(const PointEntry& entry) const {
    const double fading = unevenness_trials / (unevenness_trials + static_cast<double>(told_.size()));
    return trust_ * entry.expected + fading * cost_of_unevenness * entry.uneven_sizes +
           (*entry.built ? 0 : cost_of_a_build) + thrift * costs_.burden(entry.point);
  }

  /// Of the open candidates from `first` on.
  void add_bounds(size_t first, Bounds& bounds) {
    std::vector<Point> points;
    for (size_t c = model_.candidates(); c < candidates_.size(); ++c) points.push_back(candidates_[c]->point);
    model_.add_candidates(points);
    const auto [mean, deviation] = model_.predict(first);
    for (Eigen::Index i = 0; i < mean.size(); ++i) {
      const PointEntry& entry = *candidates_[first + i];
      if (entry.open) bounds.emplace_back(mean[i] - boldness * deviation[i] + handicap(entry), first + i);
    }
  }

  std::unordered_map<Point, PointEntry, PointHash> entries_;
  std::unordered_map<Point, bool, PointHash> built_;
  std::vector<PointEntry*> ranked_;                 ///< the told points, fastest first
  std::vector<PointEntry*> fresh_;                  ///< reserved or told, but not told by the last fit
  std::vector<PointEntry*> modelled_, candidates_;  ///< in the model's order
  GaussianProcess model_;
  size_t fits_ = 0;
  CostModel costs_;
  Prior prior_;
  std::optional<GaussianProcess> prior_model_;
  std::vector<Point> favourites_;
  double trust_ = 0;
};

}  // namespace

std::unique_ptr<Strategy> make_model_strategy(const Space& space, uint64_t seed, const Prior& prior) {
  return std::make_unique<ModelSearch>(space, seed, prior);
}

}  // namespace hnstune
