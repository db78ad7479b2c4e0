// The fewest configurations that serve every size of a family.
#pragma once

#include "core/result.hpp"

namespace hnstune {

/// A configuration serves a size if it takes at most this share longer than the best there.
inline constexpr double cover_margin = 0.05;

struct Pick {
  Config config;
  std::vector<Shape> sizes;  ///< at which it is the fastest of the picks
  double slowdown = 1;       ///< its largest there, as a multiple of each size's best time
};

/// From the results' winners and rivals.
std::vector<Pick> cover_sizes(const std::vector<Result>& family);

}  // namespace hnstune
