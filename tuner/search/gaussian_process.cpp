#include "tuner/search/gaussian_process.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace hnstune {
namespace {

using Eigen::MatrixXf;
using Eigen::VectorXf;

/// The variance of a score that no smooth model explains.
constexpr float score_noise = 0.01F;
/// The weights of the four distances before anything is learnt, shared among the parameters: the more there are, the
/// less each one usually matters. Position weighs most, then alignment, as hardware works in powers of two.
constexpr std::array usual_weights{1.0F, 0.5F, 0.75F, 0.75F};
/// Factors of two between alignments that count as wholly different: from an odd number to a multiple of a warp.
constexpr float alignment_span = 5;
/// The variance of the logarithm of a weight around the usual one, which is small since a parameter that seems idle
/// over the first trials often matters near the optimum.
constexpr float weight_variance = 0.3F;
/// A fit takes few steps, so each carries on some of the last. The cap keeps one odd trial from overturning a weight.
constexpr float learning_rate = 0.1F, longest_step = 0.15F, inertia = 0.5F;

/// What the distances compare of one value.
struct Features {
  float position, power_of_two = 0, alignment = 0;
};

Features features_of(const Parameter& parameter, size_t position) {
  Features features{static_cast<float>(position) / static_cast<float>(parameter.values.size() - 1)};
  const Value value = parameter.values[position];
  if (const auto* whole = std::get_if<int64_t>(&value)) {
    const auto bits = static_cast<uint64_t>(*whole);
    features.power_of_two = std::popcount(bits) <= 1 ? 1 : 0;
    features.alignment = bits == 0 ? 0 : static_cast<float>(std::countr_zero(bits)) / alignment_span;
  }
  return features;
}

/// The features of the distinct values that the points have for a parameter, and which of them each point has.
std::pair<std::vector<Features>, std::vector<size_t>> distinct_values(const std::vector<Point>& points, size_t at,
                                                                      const Parameter& parameter) {
  std::vector<Features> distinct;
  std::vector<size_t> which(points.size());
  std::vector<uint16_t> number(parameter.values.size());  // From one, so that zero is a value not yet met.
  for (size_t i = 0; i < points.size(); ++i) {
    uint16_t& known = number[points[i][at]];
    if (known == 0) {
      distinct.push_back(features_of(parameter, points[i][at]));
      known = static_cast<uint16_t>(distinct.size());
    }
    which[i] = known - 1;
  }
  return {std::move(distinct), std::move(which)};
}

Eigen::Map<const MatrixXf> as_matrix(const std::vector<float>& numbers, size_t columns) {
  return {numbers.data(), static_cast<Eigen::Index>(numbers.size() / columns), static_cast<Eigen::Index>(columns)};
}

MatrixXf covariance_at(const std::vector<float>& distances, size_t columns) {
  return (-as_matrix(distances, columns).array()).exp();
}

/// Each row times the inverse of the factor's transpose, after which the training points are uncorrelated.
MatrixXf whitened(const MatrixXf& factor, MatrixXf rows) {
  factor.transpose().triangularView<Eigen::Upper>().solveInPlace<Eigen::OnTheRight>(rows);
  return rows;
}

}  // namespace

struct GaussianProcess::Table {
  std::vector<size_t> row, column;  ///< of each training point, and of each other point
  std::vector<std::vector<Distances>> cells;
};

GaussianProcess::GaussianProcess(const Space& space) : parameters_(space.parameters) {
  for (size_t p = 0; p < parameters_.size(); ++p) {
    if (parameters_[p].values.size() > 1) axes_.push_back({p});
  }
}

GaussianProcess::Table GaussianProcess::table(const Axis& axis, const std::vector<Point>& others) const {
  Distances weight;
  for (size_t d = 0; d < weight.size(); ++d)
    weight[d] = usual_weights[d] * std::exp(axis.log_weight[d]) / static_cast<float>(axes_.size());
  auto [own, row] = distinct_values(points_, axis.parameter, parameters_[axis.parameter]);
  auto [theirs, column] = distinct_values(others, axis.parameter, parameters_[axis.parameter]);
  Table table{std::move(row), std::move(column), {}};
  for (const Features& a : own) {
    std::vector<Distances>& cells = table.cells.emplace_back();
    for (const Features& b : theirs) {
      cells.push_back({weight[0] * std::abs(a.position - b.position), a.position != b.position ? weight[1] : 0,
                       weight[2] * std::abs(a.power_of_two - b.power_of_two),
                       weight[3] * std::abs(a.alignment - b.alignment)});
    }
  }
  return table;
}

std::vector<float> GaussianProcess::distances(const std::vector<Point>& others) const {
  const size_t count = others.size();
  std::vector<float> sums(points_.size() * count);
  std::vector<float> line(count);
  for (const Axis& axis : axes_) {
    const Table apart = table(axis, others);
    for (size_t row = 0; row < apart.cells.size(); ++row) {
      for (size_t c = 0; c < count; ++c) {
        const Distances& cell = apart.cells[row][apart.column[c]];
        line[c] = std::reduce(cell.begin(), cell.end());
      }
      for (size_t i = 0; i < points_.size(); ++i) {
        if (apart.row[i] == row)
          std::transform(line.begin(), line.end(), &sums[i * count], &sums[i * count], std::plus());
      }
    }
  }
  return sums;
}

void GaussianProcess::factorize(const std::vector<float>& scores) {
  const auto n = std::ssize(points_);
  MatrixXf covariance = covariance_at(distances(points_), n);
  covariance.diagonal().array() += score_noise;
  const Eigen::LLT<MatrixXf> cholesky(covariance);
  factor_.assign(cholesky.matrixLLT().data(), cholesky.matrixLLT().data() + n * n);
  MatrixXf solved = MatrixXf::Ones(n, 2);
  std::copy(scores.begin(), scores.end(), solved.data());
  cholesky.solveInPlace(solved);
  // The level by generalised least squares, so that a cluster of good points does not drag it down.
  level_ = solved.col(0).sum() / solved.col(1).sum();
  coefficients_.resize(n);
  for (Eigen::Index i = 0; i < n; ++i) coefficients_[i] = solved(i, 0) - level_ * solved(i, 1);
}

void GaussianProcess::learn() {
  const auto n = std::ssize(points_);
  const MatrixXf inverse = whitened(as_matrix(factor_, n), MatrixXf::Identity(n, n));
  const MatrixXf precision = inverse * inverse.transpose();
  // How the likelihood grows with the distance between each two points.
  MatrixXf pull = covariance_at(distances(points_), n);
  for (Eigen::Index i = 0; i < n; ++i) {
    for (Eigen::Index j = 0; j < i; ++j) pull(j, i) *= precision(j, i) - coefficients_[i] * coefficients_[j];
  }
  for (Axis& axis : axes_) {
    const Table apart = table(axis, points_);
    Distances slope{};
    for (Eigen::Index i = 0; i < n; ++i) {
      const std::vector<Distances>& cells = apart.cells[apart.row[i]];
      for (Eigen::Index j = 0; j < i; ++j) {
        for (size_t d = 0; d < slope.size(); ++d) slope[d] += pull(j, i) * cells[apart.column[j]][d];
      }
    }
    for (size_t d = 0; d < slope.size(); ++d) {
      const float gradient = slope[d] - axis.log_weight[d] / weight_variance;
      axis.momentum[d] = inertia * axis.momentum[d] + std::clamp(learning_rate * gradient, -longest_step, longest_step);
      axis.log_weight[d] += axis.momentum[d];
    }
  }
}

void GaussianProcess::fit(std::vector<Point> points, const std::vector<double>& scores, int steps) {
  points_ = std::move(points);
  const std::vector<float> targets(scores.begin(), scores.end());
  factorize(targets);
  for (int step = 0; step < steps; ++step) {
    learn();
    factorize(targets);
  }
}

GaussianProcess::Prediction GaussianProcess::predict(const std::vector<Point>& candidates) const {
  if (candidates.empty()) return {};
  const size_t n = points_.size();
  const MatrixXf between = covariance_at(distances(candidates), n);
  const MatrixXf white = whitened(as_matrix(factor_, n), between);
  VectorXf mean = VectorXf::Constant(between.rows(), level_);
  VectorXf variance = VectorXf::Ones(between.rows());
  for (Eigen::Index i = 0; i < between.cols(); ++i) {
    mean += coefficients_[i] * between.col(i);
    variance -= white.col(i).cwiseAbs2();
  }
  Prediction prediction{{mean.begin(), mean.end()}, {variance.begin(), variance.end()}};
  for (float& deviation : prediction.deviation) deviation = std::sqrt(std::max(deviation, 0.F));
  return prediction;
}

}  // namespace hnstune
