// The cache levels that curves of latency and bandwidth show.
#pragma once

#include "core/measured.hpp"

namespace hnstune {

/// How much faster than memory a working set must be served to count as cached.
inline constexpr double cached_gain = 1.3;

/// One for each plateau of the latency but the last, which is the memory's.
std::vector<CacheLevel> cache_levels(const Curve& latency, const Curve& bandwidth);
/// The highest figure from the last point at or below `bytes` on, since more data is never served faster.
double most_from(const Curve& curve, double bytes);

}  // namespace hnstune
