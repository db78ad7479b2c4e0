#include "tuner/search/cost_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace hnstune {
namespace {

/// Less than this is lost in the work around a trial, and has no logarithm if it is zero.
constexpr double least_charge = 1e-3;
/// A value starts as if it had cost nothing extra in this many trials. Few, as a crawling build is dear to see twice.
constexpr double neutral_charges = 1;
/// Each charge moves the factors only a little, so a few passes over the parameters keep up.
constexpr int sweeps_per_charge = 3;
/// Costs below this share of the time spent so far differ little to a search, so a long one gets to the dear points.
constexpr double negligible_share = 0.02;

}  // namespace

CostModel::CostModel(const Space& space) {
  for (const Parameter& parameter : space.parameters) log_factors_.emplace_back(parameter.values.size());
}

void CostModel::charge(const Point& point, double seconds) {
  if (!std::isfinite(seconds)) return;
  points_.push_back(point);
  unexplained_.push_back(std::log(std::max(seconds, least_charge)) - usual_ - log_factor(point));
  spent_ += std::max(seconds, least_charge);
  for (int sweep = 0; sweep < sweeps_per_charge; ++sweep) {
    const double shift = std::reduce(unexplained_.begin(), unexplained_.end()) / static_cast<double>(points_.size());
    usual_ += shift;
    for (double& rest : unexplained_) rest -= shift;
    for (size_t p = 0; p < point.size(); ++p) refit(p);
  }
}

void CostModel::refit(size_t parameter) {
  std::vector<double>& factors = log_factors_[parameter];
  std::vector<double> counts(factors.size(), neutral_charges);
  for (size_t i = 0; i < points_.size(); ++i) {
    unexplained_[i] += factors[points_[i][parameter]];
    ++counts[points_[i][parameter]];
  }
  std::fill(factors.begin(), factors.end(), 0);
  for (size_t i = 0; i < points_.size(); ++i)
    factors[points_[i][parameter]] += unexplained_[i] / counts[points_[i][parameter]];
  for (size_t i = 0; i < points_.size(); ++i) unexplained_[i] -= factors[points_[i][parameter]];
}

double CostModel::burden(const Point& point) const {
  return points_.empty() ? 0 : std::log(std::exp(usual_ + log_factor(point)) + negligible_share * spent_);
}

double CostModel::log_factor(const Point& point) const {
  double sum = 0;
  for (size_t p = 0; p < point.size(); ++p) sum += log_factors_[p][point[p]];
  return sum;
}

}  // namespace hnstune
