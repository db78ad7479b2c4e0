// A Gaussian process over the points of a space, which learns how much each parameter matters.
#pragma once

#include <array>

#include "core/space.hpp"

namespace hnstune {

/// The covariance of two points is exp(-sum of weighted distances). Each parameter has three distances: between
/// positions in its list, differing at all, and one value being a power of two while the other is not.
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
  struct Axis {
    size_t parameter;
    std::vector<double> position;
    std::vector<bool> power_of_two;
    std::array<double, 3> log_weight, usual, momentum{};

    [[nodiscard]] std::array<double, 3> distances(size_t a, size_t b) const;
  };

  /// covariances[i * others.size() + c] for training point i.
  [[nodiscard]] std::vector<float> covariances(const std::vector<Point>& others) const;
  void factorize(const std::vector<double>& scores);
  void learn();

  std::vector<Axis> axes_;
  std::vector<Point> points_;
  std::vector<float> covariance_;
  std::vector<double> inverse_factor_;  ///< of the Cholesky factor, row by row
  std::vector<double> coefficients_;
  double level_ = 0;  ///< the mean far from every point
};

}  // namespace hnstune
