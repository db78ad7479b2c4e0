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
/// The median of `rounds`, which are in the order of time, and where a later timing should fall: their 95% prediction
/// interval, around each stretch of them and around `elsewhere`, a timing with other buffers. Two processes never time
/// alike to better than the share `least_margin`, however steady each is.
Estimate forecast(const std::vector<double>& rounds, double elsewhere, double least_margin);
/// The mean of the fastest quarter. A stall only ever adds time, and one lucky sample should not decide.
double undisturbed(std::vector<double> samples);
/// The share by which the rate of a sample at the upper quartile falls short of the fastest one's.
double spread_below_best(std::vector<double> samples);
/// Whether warm-up is over: the last time is not clearly below the one before it.
bool has_settled(std::span<const double> times);
/// Each value's rank as a quantile of the standard normal distribution; equal values share one.
std::vector<double> normal_scores(std::span<const double> values);

}  // namespace hnstune
