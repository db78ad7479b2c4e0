#include "tuner/search/gaussian_process.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace hnstune {
namespace {

/// The variance of a score that no smooth model explains.
constexpr double noise = 0.01;
/// How far the logarithm of a weight is expected to stray from the usual one.
constexpr double weight_spread = 1.0;

}  // namespace

std::array<double, 3> GaussianProcess::Axis::distances(size_t a, size_t b) const {
  return {std::abs(position[a] - position[b]), a != b ? 1.0 : 0.0, power_of_two[a] != power_of_two[b] ? 1.0 : 0.0};
}

GaussianProcess::GaussianProcess(const Space& space) {
  const auto& parameters = space.parameters;
  const auto varying =
      std::count_if(parameters.begin(), parameters.end(), [](const Parameter& p) { return p.values.size() > 1; });
  for (size_t p = 0; p < parameters.size(); ++p) {
    const std::vector<Value>& values = parameters[p].values;
    if (values.size() < 2) continue;
    // The more parameters there are, the less each one usually matters.
    const double share = 1 / static_cast<double>(varying);
    Axis axis{p, {}, {}, {}, {std::log(1.5 * share), std::log(0.5 * share), std::log(0.5 * share)}};
    axis.log_weight = axis.usual;
    for (const Value& value : values) {
      const auto* whole = std::get_if<int64_t>(&value);
      axis.position.push_back(static_cast<double>(axis.position.size()) / static_cast<double>(values.size() - 1));
      axis.power_of_two.push_back(whole != nullptr && std::popcount(static_cast<uint64_t>(*whole)) <= 1);
    }
    axes_.push_back(std::move(axis));
  }
}

std::vector<float> GaussianProcess::covariances(const std::vector<Point>& others) const {
  const size_t count = others.size();
  std::vector<float> result(points_.size() * count, 1);
  for (const Axis& axis : axes_) {
    const std::array weights{std::exp(axis.log_weight[0]), std::exp(axis.log_weight[1]), std::exp(axis.log_weight[2])};
    std::map<size_t, std::vector<float>> factors;  // For each value among the training points, against all the others.
    for (size_t i = 0; i < points_.size(); ++i) {
      const size_t own = points_[i][axis.parameter];
      std::vector<float>& factor = factors[own];
      if (factor.empty()) {
        std::vector<float> by_value(axis.position.size());
        for (const Point& other : others) {
          float& known = by_value[other[axis.parameter]];
          if (known == 0) {
            const auto apart = axis.distances(own, other[axis.parameter]);
            known = static_cast<float>(std::exp(-std::inner_product(apart.begin(), apart.end(), weights.begin(), 0.0)));
          }
          factor.push_back(known);
        }
      }
      for (size_t c = 0; c < count; ++c) result[i * count + c] *= factor[c];
    }
  }
  return result;
}

void GaussianProcess::factorize(const std::vector<double>& scores) {
  const size_t n = points_.size();
  covariance_ = covariances(points_);
  std::vector<double> factor(n * n);
  inverse_factor_.assign(n * n, 0);
  for (size_t i = 0; i < n; ++i) {
    double* row = &factor[i * n];
    double* inverse = &inverse_factor_[i * n];
    for (size_t j = 0; j <= i; ++j) {
      const double rest = covariance_[i * n + j] - std::inner_product(row, row + j, &factor[j * n], 0.0);
      row[j] = i == j ? std::sqrt(rest + noise) : rest / factor[j * n + j];
    }
    inverse[i] = 1 / row[i];
    for (size_t k = 0; k < i; ++k) {
      const double scale = row[k] * inverse[i];
      for (size_t j = 0; j <= k; ++j) inverse[j] -= scale * inverse_factor_[k * n + j];
    }
  }
  // The level by generalised least squares, so that a cluster of good points does not drag it down.
  std::vector<double> white(n);
  std::vector<double> ones(n);
  for (size_t i = 0; i < n; ++i) {
    white[i] = std::inner_product(scores.begin(), scores.end(), &inverse_factor_[i * n], 0.0);
    ones[i] = std::accumulate(&inverse_factor_[i * n], &inverse_factor_[i * n] + n, 0.0);
  }
  level_ = std::inner_product(ones.begin(), ones.end(), white.begin(), 0.0) /
           std::inner_product(ones.begin(), ones.end(), ones.begin(), 0.0);
  coefficients_.assign(n, 0);
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 0; j <= i; ++j) coefficients_[j] += inverse_factor_[i * n + j] * (white[i] - level_ * ones[i]);
  }
}

void GaussianProcess::learn() {
  const size_t n = points_.size();
  std::vector<double> precision(n * n);
  for (size_t k = 0; k < n; ++k) {
    const double* row = &inverse_factor_[k * n];
    for (size_t i = 0; i <= k; ++i) {
      for (size_t j = 0; j < i; ++j) precision[i * n + j] += row[i] * row[j];
    }
  }
  for (Axis& axis : axes_) {
    std::array<double, 3> slope{};
    for (size_t i = 0; i < n; ++i) {
      for (size_t j = 0; j < i; ++j) {
        const double pull = (precision[i * n + j] - coefficients_[i] * coefficients_[j]) * covariance_[i * n + j];
        const auto apart = axis.distances(points_[i][axis.parameter], points_[j][axis.parameter]);
        for (size_t d = 0; d < 3; ++d) slope[d] += pull * apart[d];
      }
    }
    for (size_t d = 0; d < 3; ++d) {
      const double gradient = slope[d] * std::exp(axis.log_weight[d]) -
                              (axis.log_weight[d] - axis.usual[d]) / (weight_spread * weight_spread);
      axis.momentum[d] = 0.5 * axis.momentum[d] + std::clamp(0.1 * gradient, -0.15, 0.15);
      axis.log_weight[d] += axis.momentum[d];
    }
  }
}

void GaussianProcess::fit(std::vector<Point> points, const std::vector<double>& scores, int steps) {
  points_ = std::move(points);
  factorize(scores);
  for (int step = 0; step < steps; ++step) {
    learn();
    factorize(scores);
  }
}

GaussianProcess::Prediction GaussianProcess::predict(const std::vector<Point>& candidates) const {
  const size_t n = points_.size();
  const size_t count = candidates.size();
  const std::vector<float> between = covariances(candidates);
  Prediction prediction{std::vector<float>(count, static_cast<float>(level_)), std::vector<float>(count, 1)};
  std::vector<float> whitened(count);
  for (size_t i = 0; i < n; ++i) {
    std::fill(whitened.begin(), whitened.end(), 0.F);
    for (size_t j = 0; j <= i; ++j) {
      const auto scale = static_cast<float>(inverse_factor_[i * n + j]);
      for (size_t c = 0; c < count; ++c) whitened[c] += scale * between[j * count + c];
    }
    const auto coefficient = static_cast<float>(coefficients_[i]);
    for (size_t c = 0; c < count; ++c) {
      prediction.mean[c] += coefficient * between[i * count + c];
      prediction.deviation[c] -= whitened[c] * whitened[c];
    }
  }
  for (float& variance : prediction.deviation) variance = std::sqrt(std::max(variance, 0.F));
  return prediction;
}

}  // namespace hnstune
