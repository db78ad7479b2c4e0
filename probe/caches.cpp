#include "probe/caches.hpp"

#include <algorithm>
#include <cmath>

namespace hnstune {
namespace {

/// A plateau is so many points, which span an octave, within this factor of each other.
constexpr size_t plateau_points = 3;
constexpr double plateau_flatness = 1.25;
/// A smaller step between plateaus comes from address translation, and not from another level.
constexpr double level_step = 1.9;

/// Noise only ever adds time, and a larger set is never truly faster.
Curve rising(Curve curve) {
  for (size_t i = curve.size(); i-- > 1;) curve[i - 1].second = std::min(curve[i - 1].second, curve[i].second);
  return curve;
}

std::vector<double> plateaus_of(const Curve& latency) {
  std::vector<double> plateaus;
  for (size_t first = 0; first < latency.size(); ++first) {
    // The curve may end before the memory's plateau is complete.
    const size_t last = std::min(first + plateau_points, latency.size()) - 1;
    const bool is_flat = latency[last].second <= plateau_flatness * latency[first].second;
    const double middle = latency[(first + last) / 2].second;
    if (is_flat && (plateaus.empty() || middle >= level_step * plateaus.back())) plateaus.push_back(middle);
  }
  return plateaus;
}

}  // namespace

std::vector<CacheLevel> cache_levels(const Curve& latency, const Curve& bandwidth) {
  const Curve curve = rising(latency);
  const std::vector<double> plateaus = plateaus_of(curve);
  std::vector<CacheLevel> levels;
  for (size_t i = 0; i + 1 < plateaus.size(); ++i) {
    const double border = std::sqrt(plateaus[i] * plateaus[i + 1]);
    const int64_t bytes =
        std::prev(std::ranges::find_if(curve, [&](auto point) { return point.second > border; }))->first;
    levels.push_back({bytes, plateaus[i], most_from(bandwidth, static_cast<double>(bytes) / 2)});
  }
  return levels;
}

double most_from(const Curve& curve, double bytes) {
  double most = 0;
  for (const auto& [size, figure] : curve) most = static_cast<double>(size) <= bytes ? figure : std::max(most, figure);
  return most;
}

}  // namespace hnstune
