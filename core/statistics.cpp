#include "core/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace hnstune {
namespace {

/// Newton's method from zero converges monotonically on the normal distribution function.
double normal_quantile(double p) {
  double x = 0;
  for (double step = 1; std::abs(step) > 1e-6; x += step) {
    step = (p - std::erfc(-x / std::numbers::sqrt2) / 2) * std::sqrt(2 * std::numbers::pi) * std::exp(x * x / 2);
  }
  return x;
}

}  // namespace

double median(std::vector<double> samples) { return estimate(std::move(samples)).median; }

Estimate estimate(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  const size_t n = samples.size();
  // The number of samples below the true median is binomial; `outside` may be cut from each end.
  size_t outside = 0;
  const auto log_factorial = [](size_t k) { return std::lgamma(static_cast<double>(k) + 1); };
  const auto chance = [&](size_t k) {
    return std::exp(log_factorial(n) - log_factorial(k) - log_factorial(n - k) -
                    static_cast<double>(n) * std::numbers::ln2);
  };
  for (double tail = chance(0); outside + 1 < n / 2 && (tail += chance(outside + 1)) <= 0.025;) ++outside;
  return {(samples.at((n - 1) / 2) + samples.at(n / 2)) / 2, samples[outside], samples[n - 1 - outside]};
}

bool is_tie(std::span<const double> best, std::span<const double> rival) {
  std::vector<double> ratios;
  for (size_t i = 0; i < std::min(best.size(), rival.size()); ++i) ratios.push_back(rival[i] / best[i]);
  const Estimate ratio = estimate(ratios);
  // Under 0.3% is not worth a change. Beyond 3%, the faster is the better bet however noisy the rounds.
  return ratio.median < 1.003 || (ratio.low <= 1 && ratio.median < 1.03);
}

bool has_settled(std::span<const double> times) {
  return times.size() >= 2 && times.back() > 0.95 * times[times.size() - 2];
}

std::vector<double> normal_scores(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::sort(sorted.begin(), sorted.end());
  std::vector<double> scores;
  for (const double value : values) {
    const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), value);
    const double rank = static_cast<double>((first - sorted.begin()) + (last - sorted.begin())) / 2;
    scores.push_back(normal_quantile(rank / static_cast<double>(values.size())));
  }
  return scores;
}

}  // namespace hnstune
