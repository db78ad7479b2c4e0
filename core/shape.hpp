// The size of a problem: named whole numbers.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace hnstune {

/// A number that was given without a name stands under the empty name.
using Shape = std::map<std::string, int64_t>;

/// Reads "4096" or "n=500,k=32"; empty text gives an empty shape.
Shape parse_shape(const std::string& text);
std::string to_string(const Shape& shape);
/// `base` with the numbers of `asked` in place of its own. A bare number is "n", or every size where there is no "n".
Shape overlay(Shape base, const Shape& asked);
/// Where a size lies for `distance`. Zero stands for one that is lacking, which lies just below 1.
double size_logarithm(int64_t size);
double size_logarithm(const Shape& shape, const std::string& name);
/// The sum of the differences of those, over the names of both.
double distance(const Shape& a, const Shape& b);

template <class T>
constexpr T ceil_div(T amount, T unit) {
  return (amount + unit - 1) / unit;
}

template <class T>
constexpr T round_up(T amount, T unit) {
  return ceil_div(amount, unit) * unit;
}

}  // namespace hnstune
