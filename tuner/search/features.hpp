// The numbers by which a model compares two points of a space.
#pragma once

#include <vector>

#include "core/space.hpp"

namespace hnstune {

/// Two points are as far apart in a feature as its values differ, but at most 1.
struct Feature {
  size_t parameter;
  std::vector<float> by_position;
  float usual_weight;  ///< before anything is learnt

  [[nodiscard]] float of(const Point& point) const { return by_position[point[parameter]]; }
};

/// For each parameter: position in its list, differing at all, being a power of two, and the power of two that divides.
std::vector<Feature> features_of(const Space& space);

/// How many of the point's values are large integers but not powers of two.
int uneven_sizes(const Space& space, const Point& point);

}  // namespace hnstune
