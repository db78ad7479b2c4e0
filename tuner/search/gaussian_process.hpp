// A Gaussian process over the points of a space, which learns how much each parameter matters.
#pragma once

#include <array>
#include <vector>

#include "core/space.hpp"

namespace hnstune {

/// The covariance of two points falls with the weighted sum of their distances. Each parameter has four: between
/// positions in its list, differing at all, being a power of two or not, and between the powers of two that divide.
class GaussianProcess {
 public:
  struct Prediction {
    std::vector<float> mean, deviation;
  };

  explicit GaussianProcess(const Space& space);

  /// Takes `steps` steps towards the likeliest weights, from where the last fit left them.
  void fit(std::vector<Point> points, const std::vector<double>& scores, int steps);
  [[nodiscard]] Prediction predict(const std::vector<Point>& candidates) const;

 private:
  using Distances = std::array<float, 4>;

  struct Axis {
    size_t parameter;
    Distances log_weight{}, momentum{};  ///< the weights are relative to the usual ones
  };

  /// The distances on one axis, times their weights, between each two of the positions that some points have.
  struct Table;

  [[nodiscard]] Table table(const Axis& axis, const std::vector<Point>& others) const;
  /// The sums of weighted distances: for each training point in turn, to all the others.
  [[nodiscard]] std::vector<float> distances(const std::vector<Point>& others) const;
  void factorize(const std::vector<float>& scores);
  void learn();

  std::vector<Parameter> parameters_;
  std::vector<Axis> axes_;
  std::vector<Point> points_;
  std::vector<float> factor_;  ///< the Cholesky factor of the training points' covariance, column by column
  std::vector<float> coefficients_;
  float level_ = 0;  ///< the mean far from every point
};

}  // namespace hnstune
