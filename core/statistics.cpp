#include "core/statistics.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace hnstune {
namespace {

/// The chance that a 95% interval leaves on each side.
constexpr double tail = 0.025;
/// Rounds are cut into stretches, in which one stall must not decide.
constexpr ptrdiff_t most_stretches = 10, shortest_stretch = 3;
/// A time that falls by more than this from one run to the next is still warming up.
constexpr double warming = 0.05;

/// Without long double, which only costs build time here.
using InDoubles = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

}  // namespace

double median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return (samples.at((samples.size() - 1) / 2) + samples.at(samples.size() / 2)) / 2;
}

Estimate estimate(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  const size_t n = samples.size();
  // The number of samples below the true median is binomial; `outside` may be cut from each end.
  const boost::math::binomial_distribution<double, InDoubles> below(static_cast<double>(n), 0.5);
  size_t outside = 0;
  while (outside + 1 < n / 2 && cdf(below, static_cast<double>(outside + 1)) <= tail) ++outside;
  return {median(samples), samples[outside], samples[n - 1 - outside]};
}

Estimate forecast(const std::vector<double>& rounds, double elsewhere, double least_margin) {
  const double middle = median(rounds);
  const auto n = static_cast<double>(rounds.size());
  double margin = least_margin;
  if (n > 1) {
    // The median deviation of the logarithms, so that one stalled round does not widen it.
    std::vector<double> deviations(rounds.size());
    std::transform(rounds.begin(), rounds.end(), deviations.begin(),
                   [&](double time) { return std::abs(std::log(time / middle)); });
    const double sigma = median(deviations) / quantile(boost::math::normal_distribution<double, InDoubles>(), 0.75);
    const double t = quantile(boost::math::students_t_distribution<double, InDoubles>(n - 1), 1 - tail);
    margin = std::max(margin, t * sigma * std::sqrt(1 + 1 / n));
  }
  std::vector<double> paces{middle, elsewhere};
  const ptrdiff_t stretch = std::max(std::ssize(rounds) / most_stretches, shortest_stretch);
  for (auto from = rounds.begin(); rounds.end() - from >= stretch; from += stretch)
    paces.push_back(median({from, from + stretch}));
  const auto [low, high] = std::minmax_element(paces.begin(), paces.end());
  // Noise only adds time, so nothing much faster than the fastest round is to be expected.
  const double fastest = std::min(*std::min_element(rounds.begin(), rounds.end()), elsewhere);
  return {middle, std::max(*low * std::exp(-margin), fastest * std::exp(-least_margin)), *high * std::exp(margin)};
}

double undisturbed(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  samples.resize((samples.size() + 3) / 4);
  return std::accumulate(samples.begin(), samples.end(), 0.0) / static_cast<double>(samples.size());
}

double spread_below_best(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return 1 - samples.front() / samples[samples.size() * 3 / 4];
}

bool has_settled(std::span<const double> times) {
  return times.size() >= 2 && times.back() > (1 - warming) * times[times.size() - 2];
}

std::vector<double> normal_scores(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::sort(sorted.begin(), sorted.end());
  const boost::math::normal_distribution<double, InDoubles> normal;
  std::vector<double> scores;
  for (const double value : values) {
    const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), value);
    const double rank = static_cast<double>((first - sorted.begin()) + (last - sorted.begin())) / 2;
    scores.push_back(quantile(normal, rank / static_cast<double>(values.size())));
  }
  return scores;
}

}  // namespace hnstune
