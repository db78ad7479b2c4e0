// Pure functions of timing samples.
#pragma once

#include <span>
#include <vector>

namespace hnstune {

struct Estimate {
  double median = 0, low = 0, high = 0;
};

double median(std::vector<double> samples);
/// The median and its distribution-free 95% interval, which is the whole range up to eight samples.
Estimate estimate(std::vector<double> samples);
/// Whether times paired by round fail to show that `best` is faster than `rival`.
bool is_tie(std::span<const double> best, std::span<const double> rival);
/// Whether warm-up is over: the last time is not clearly below the one before it.
bool has_settled(std::span<const double> times);
/// Each value's rank as a quantile of the standard normal distribution; equal values share one.
std::vector<double> normal_scores(std::span<const double> values);

}  // namespace hnstune
