// How many timings a candidate gets.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>

#include "core/statistics.hpp"
#include "core/trial.hpp"

namespace hnstune {

/// Calls `time` until the times have settled and then up to `wanted` times in all, but only once or twice for a clear
/// loser, and three times for a long run. Times from before they settled are dropped.
template <class Time>
std::vector<double> take_samples(int wanted, const Request& request, const Time& time) {
  constexpr double enough_seconds = 0.1;
  constexpr int longest_warm_up = 4;
  // How far behind the leader it has lost after one sample, two, and more. The search gives it a second chance.
  constexpr std::array losing{3.0, 1.5, 1.2};
  // Below this, one stall can spoil a sample, and another costs nothing.
  constexpr double shortest_lone_sample = 1e-3;
  const double best_seconds = request.best_seconds;
  std::vector<double> samples;
  for (int dropped = 0; std::ssize(samples) < wanted;) {
    samples.push_back(time());
    if (samples.size() == 2 && !has_settled(samples) && ++dropped <= longest_warm_up) samples.erase(samples.begin());
    if (request.exact) continue;
    const double least = *std::min_element(samples.begin(), samples.end());
    const bool telling = best_seconds > 0 && (samples.size() > 1 || least > shortest_lone_sample);
    if (telling && least > losing[std::min(samples.size(), losing.size()) - 1] * best_seconds) break;
    if (samples.size() >= 3 && std::accumulate(samples.begin(), samples.end(), 0.0) > enough_seconds) break;
  }
  return samples;
}

}  // namespace hnstune
