// How many timings a candidate gets.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>

#include "core/statistics.hpp"
#include "core/trial.hpp"

namespace hnstune {

/// Whether these samples are so far behind the leader that more would be wasted. The search gives it a second chance.
inline bool has_lost(const std::vector<double>& samples, const Request& request) {
  constexpr std::array losing{2.0, 1.4, 1.2};  // After one sample, two, and more.
  // Below this, one stall can spoil a sample, and another costs nothing.
  constexpr double shortest_lone_sample = 1e-3;
  const double least = *std::min_element(samples.begin(), samples.end());
  return request.timing != Timing::exact && request.best_seconds > 0 &&
         (samples.size() > 1 || least > shortest_lone_sample) &&
         least > losing[std::min(samples.size(), losing.size()) - 1] * request.best_seconds;
}

/// Calls `time` until the times have settled and then up to `wanted` times in all, but only once or twice for a clear
/// loser, and only two or three times for a long run. Times from before they settled are dropped.
template <class Time>
std::vector<double> take_samples(int wanted, const Request& request, const Time& time) {
  const size_t enough_samples = request.is_rough() ? 2 : 3;
  const double enough_seconds = request.is_rough() ? 0.01 : 0.1;
  constexpr int longest_warm_up = 4;
  std::vector<double> samples;
  for (int dropped = 0; std::ssize(samples) < wanted;) {
    samples.push_back(time());
    if (samples.size() == 2 && !has_settled(samples) && ++dropped <= longest_warm_up) samples.erase(samples.begin());
    if (has_lost(samples, request)) break;
    if (request.timing != Timing::exact && samples.size() >= enough_samples &&
        std::accumulate(samples.begin(), samples.end(), 0.0) > enough_seconds)
      break;
  }
  return samples;
}

}  // namespace hnstune
