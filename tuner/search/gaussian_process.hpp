// A Gaussian process over the points of a space, which learns how much each feature matters.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "tuner/search/features.hpp"

namespace hnstune {

/// The covariance of two points falls exponentially with the weighted sum of their distances in all features.
/// Only `fit` is dear: between fits it keeps what it has worked out for each candidate, and extends that.
class GaussianProcess {
 public:
  struct Prediction {
    Eigen::VectorXf mean, deviation;
  };

  explicit GaussianProcess(const Space& space);

  /// Starts anew from these points, with no candidates and with room to `add` so many more.
  /// Takes `steps` steps towards the likeliest weights, from where the last fit left them.
  void fit(const std::vector<Point>& points, const std::vector<double>& scores, int steps, size_t room);
  /// The mean by the last fit alone, until a point is added.
  [[nodiscard]] double fitted_mean(const Point& point) const;

  void add(const Point& point);
  [[nodiscard]] size_t room() const { return factor_.rows() - points_.count; }
  void add_candidates(const std::vector<Point>& candidates);
  [[nodiscard]] size_t candidates() const { return candidates_.count; }
  /// Takes a score for each point, fitted or added. NaN is one still to come: it only removes the doubt around it.
  void set_scores(const std::vector<double>& scores);
  /// For the candidates from `first` on, in the order in which they came.
  [[nodiscard]] Prediction predict(size_t first) const;

 private:
  /// The features of some points, laid out for the vectoriser.
  struct Table {
    std::vector<std::vector<float>> by_feature;
    Eigen::Index count = 0;
  };

  void append(Table& table, const Point& point) const;
  [[nodiscard]] Eigen::VectorXf covariances(const Table& table, const Point& point) const;
  [[nodiscard]] auto factor() const {
    return factor_.topLeftCorner(points_.count, points_.count).triangularView<Eigen::Lower>();
  }
  void learn(const Eigen::MatrixXf& covariance);

  std::vector<Feature> features_;
  Eigen::ArrayXf weights_, momentum_;
  Table points_, candidates_;
  Eigen::MatrixXf factor_;  ///< the Cholesky factor of the points' covariance, and room to grow
  /// To whiten is to divide by the factor, after which the points are uncorrelated.
  Eigen::MatrixXf white_covariances_;  ///< with the points, in a column for each candidate
  Eigen::VectorXf white_scores_, variances_, coefficients_;
  float level_ = 0;  ///< the mean far from every point
};

}  // namespace hnstune
