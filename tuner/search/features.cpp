#include "tuner/search/features.hpp"

#include <algorithm>
#include <bit>

namespace hnstune {
namespace {

/// Shared among the parameters: the more there are, the less each one usually matters. Alignment weighs most, as
/// hardware works in powers of two.
constexpr float position_weight = 1, differing_weight = 0.5F, power_weight = 0.75F, alignment_weight = 1.25F;
/// Two values have no order to learn, and the model must not spend its doubt on flipping every switch.
constexpr float switch_weight = 0.75F;
/// Factors of two between alignments that count as wholly different: from an odd number to a multiple of a warp.
constexpr float alignment_span = 5;
/// Up to a warp, numbers are mostly tiles and unrolling, where any may be best. Above, they count work-items or bytes.
constexpr int64_t largest_small_value = 32;

}  // namespace

std::vector<Feature> features_of(const Space& space) {
  std::vector<Feature> features;
  float varied = 0;
  for (size_t p = 0; p < space.parameters.size(); ++p) {
    const ValueList& values = space.parameters[p].values;
    if (values.size() < 2) continue;
    ++varied;
    std::vector<float> position, differing, power, alignment;
    for (const Value& value : values) {
      const auto* whole = std::get_if<int64_t>(&value);
      const auto bits = static_cast<uint64_t>(whole ? *whole : 0);
      differing.push_back(static_cast<float>(differing.size()));
      position.push_back(differing.back() / static_cast<float>(values.size() - 1));
      power.push_back(std::popcount(bits) <= 1 ? 1 : 0);
      alignment.push_back(bits == 0 ? 0 : static_cast<float>(std::countr_zero(bits)) / alignment_span);
    }
    if (values.size() > 2) features.push_back({p, position, position_weight});
    features.push_back({p, differing, values.size() > 2 ? differing_weight : switch_weight});
    features.push_back({p, power, power_weight});
    features.push_back({p, alignment, alignment_weight});
  }
  std::erase_if(features, [](const Feature& feature) {
    return std::equal(feature.by_position.begin() + 1, feature.by_position.end(), feature.by_position.begin());
  });
  for (Feature& feature : features) feature.usual_weight /= varied;
  return features;
}

int uneven_sizes(const Space& space, const Point& point) {
  int count = 0;
  for (size_t p = 0; p < point.size(); ++p) {
    const Value value = space.parameters[p].values[point[p]];
    const auto* whole = std::get_if<int64_t>(&value);
    if (whole && *whole > largest_small_value && !std::has_single_bit(static_cast<uint64_t>(*whole))) ++count;
  }
  return count;
}

}  // namespace hnstune
