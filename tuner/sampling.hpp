// How many timings a candidate gets.
#pragma once

#include <algorithm>
#include <numeric>

#include "core/statistics.hpp"

namespace hnstune {

/// Calls `time` until the times have settled and then up to `wanted` times in all, but only once or twice for a clear
/// loser, and three times for a long run. Times from before they settled are dropped.
template <class Time>
std::vector<double> take_samples(int wanted, double best_seconds, const Time& time) {
  constexpr double enough_seconds = 0.1;
  constexpr int longest_warm_up = 4;
  std::vector<double> samples;
  for (int dropped = 0; std::ssize(samples) < wanted;) {
    samples.push_back(time());
    if (samples.size() == 2 && !has_settled(samples) && ++dropped <= longest_warm_up) samples.erase(samples.begin());
    const double least = *std::min_element(samples.begin(), samples.end());
    // Below a millisecond one stall can spoil a sample, and another costs nothing.
    const double losing = samples.size() > 2 ? 1.2 : samples.size() > 1 ? 1.5 : least > 1e-3 ? 3 : 1e9;
    if (best_seconds > 0 && least > losing * best_seconds) break;
    if (samples.size() >= 3 && std::accumulate(samples.begin(), samples.end(), 0.0) > enough_seconds) break;
  }
  return samples;
}

}  // namespace hnstune
