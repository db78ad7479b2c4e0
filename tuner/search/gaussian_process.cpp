#include "tuner/search/gaussian_process.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

namespace hnstune {
namespace {

using Eigen::Index;
using Eigen::MatrixXf;
using Eigen::VectorXf;

/// The variance of a score that no smooth model explains.
constexpr float score_noise = 0.01F;
/// The variance of the logarithm of a weight around the usual one. It is bounded since a parameter that seems idle
/// over the first trials often matters near the optimum.
constexpr float weight_variance = 1;
/// A fit takes few steps, so each carries on some of the last. The cap keeps one odd trial from overturning a weight.
constexpr float learning_rate = 0.1F, longest_step = 0.15F, inertia = 0.5F;

/// From each of the first `count` values of a feature to another.
auto feature_distances(const std::vector<float>& values, Index count, float other) {
  return (Eigen::Map<const Eigen::ArrayXf>(values.data(), count) - other).abs().min(1.0F);
}

}  // namespace

GaussianProcess::GaussianProcess(const Space& space)
    : features_(features_of(space)), weights_(features_.size()), momentum_(Eigen::ArrayXf::Zero(weights_.size())) {
  for (Index f = 0; f < weights_.size(); ++f) weights_[f] = features_[f].usual_weight;
}

void GaussianProcess::append(Table& table, const Point& point) const {
  table.by_feature.resize(features_.size());
  for (size_t f = 0; f < features_.size(); ++f) table.by_feature[f].push_back(features_[f].of(point));
  ++table.count;
}

VectorXf GaussianProcess::covariances(const Table& table, const Point& point) const {
  Eigen::ArrayXf sums = Eigen::ArrayXf::Zero(table.count);
  for (Index f = 0; f < std::ssize(table.by_feature); ++f)
    sums -= weights_[f] * feature_distances(table.by_feature[f], table.count, features_[f].of(point));
  return sums.exp();
}

void GaussianProcess::learn(const MatrixXf& covariance) {
  const Index n = points_.count;
  const MatrixXf inverse = factor().solve(MatrixXf::Identity(n, n));
  // How the likelihood grows with the distance between each two points.
  MatrixXf pull = -coefficients_ * coefficients_.transpose();
  pull.selfadjointView<Eigen::Upper>().rankUpdate(inverse.transpose());
  pull.array() *= covariance.array();
  for (Index f = 0; f < weights_.size(); ++f) {
    const std::vector<float>& values = points_.by_feature[f];
    float slope = 0;
    for (Index i = 1; i < n; ++i)
      slope += (pull.col(i).head(i).array() * feature_distances(values, i, values[i])).sum();
    const float gradient = weights_[f] * slope - std::log(weights_[f] / features_[f].usual_weight) / weight_variance;
    momentum_[f] = inertia * momentum_[f] + std::clamp(learning_rate * gradient, -longest_step, longest_step);
    weights_[f] *= std::exp(momentum_[f]);
  }
}

void GaussianProcess::fit(const std::vector<Point>& points, const std::vector<double>& scores, int steps, size_t room) {
  points_ = candidates_ = {};
  for (const Point& point : points) append(points_, point);
  const Index n = points_.count;
  factor_.setZero(n + static_cast<Index>(room), n + static_cast<Index>(room));
  if (white_covariances_.rows() != factor_.rows()) white_covariances_.resize(factor_.rows(), white_covariances_.cols());
  MatrixXf covariance(n, n);
  for (int step = 0; step <= steps; ++step) {
    if (step > 0) learn(covariance);
    for (Index i = 0; i < n; ++i) covariance.col(i) = covariances(points_, points[i]);
    covariance.diagonal().array() += score_noise;
    const Eigen::LLT<MatrixXf> cholesky(covariance);
    factor_.topLeftCorner(n, n) = cholesky.matrixL();
    set_scores(scores);
    coefficients_ = cholesky.matrixU().solve(white_scores_);
  }
}

double GaussianProcess::fitted_mean(const Point& point) const {
  return level_ + covariances(points_, point).dot(coefficients_);
}

void GaussianProcess::add(const Point& point) {
  const Index n = points_.count;
  const Index count = candidates_.count;
  const VectorXf white = factor().solve(covariances(points_, point));
  factor_.row(n).head(n) = white;
  factor_(n, n) = std::sqrt(score_noise + std::max(1 - white.squaredNorm(), 0.0F));
  append(points_, point);
  if (count == 0) return;
  const VectorXf row =
      (covariances(candidates_, point) - white_covariances_.topLeftCorner(n, count).transpose() * white) /
      factor_(n, n);
  white_covariances_.row(n).head(count) = row;
  variances_.head(count) -= row.cwiseAbs2();
}

void GaussianProcess::add_candidates(const std::vector<Point>& candidates) {
  if (candidates.empty()) return;
  const Index first = candidates_.count;
  const Index count = std::ssize(candidates);
  if (first + count > variances_.size()) {
    variances_.conservativeResize(2 * (first + count));
    white_covariances_.conservativeResize(Eigen::NoChange, variances_.size());
  }
  auto white = white_covariances_.block(0, first, points_.count, count);
  for (Index c = 0; c < count; ++c) {
    white.col(c) = covariances(points_, candidates[c]);
    append(candidates_, candidates[c]);
  }
  factor().solveInPlace(white);
  variances_.segment(first, count) = 1 - white.colwise().squaredNorm().array();
}

void GaussianProcess::set_scores(const std::vector<double>& scores) {
  // The level and the scores to come take their likeliest values, by generalised least squares. So a cluster of good
  // points does not drag the level down.
  const Index unknowns = 1 + std::count_if(scores.begin(), scores.end(), [](double x) { return std::isnan(x); });
  MatrixXf columns = MatrixXf::Zero(points_.count, unknowns + 1);
  for (Index i = 0, next = 1; i < points_.count; ++i) {
    columns(i, 0) = 1;
    if (std::isnan(scores[i])) {
      columns(i, next++) = 1;
    } else {
      columns(i, unknowns) = static_cast<float>(scores[i]);
    }
  }
  factor().solveInPlace(columns);
  const MatrixXf effects = columns.leftCols(unknowns);
  const MatrixXf normal = effects.transpose() * effects;
  const VectorXf likeliest = normal.llt().solve(effects.transpose() * columns.col(unknowns));
  level_ = likeliest[0];
  white_scores_ = columns.col(unknowns) - effects * likeliest;
}

GaussianProcess::Prediction GaussianProcess::predict(size_t first) const {
  const auto start = static_cast<Index>(first);
  const Index count = candidates_.count - start;
  return {(white_covariances_.block(0, start, points_.count, count).transpose() * white_scores_).array() + level_,
          variances_.segment(start, count).cwiseMax(0.0F).cwiseSqrt()};
}

}  // namespace hnstune
