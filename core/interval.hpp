// What is known of a value that is not yet chosen: the numbers between which it lies, and what divides it.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <optional>

#include "core/value.hpp"

namespace hnstune {

/// Below this, a double holds every integer exactly.
inline constexpr double exact_integer_limit = 0x1p53;

/// Both ends are included. With infinite ends it stands for anything, be it no number at all.
struct Interval {
  double low = -std::numeric_limits<double>::infinity(), high = std::numeric_limits<double>::infinity();
  std::optional<int64_t> divisor;  ///< where every value is known to be a whole multiple of it

  [[nodiscard]] bool known() const { return std::isfinite(low) && std::isfinite(high); }
  [[nodiscard]] bool contains(double number) const { return low <= number && number <= high; }
  [[nodiscard]] bool may_be_true() const { return low != 0 || high != 0; }
};

inline std::optional<int64_t> common_divisor(Interval a, Interval b) {
  return a.divisor && b.divisor ? std::optional(std::gcd(*a.divisor, *b.divisor)) : std::nullopt;
}

inline Interval hull(Interval a, Interval b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high), common_divisor(a, b)};
}

/// Moves out the ends that are too large for a double to hold an integer exactly.
inline Interval rounded_outwards(Interval x) {
  if (!x.known()) return {};
  if (std::abs(x.low) >= exact_integer_limit) x = {std::nextafter(x.low, Interval{}.low), x.high};
  if (std::abs(x.high) >= exact_integer_limit) x = {x.low, std::nextafter(x.high, Interval{}.high)};
  return x;
}

inline Interval interval_of(const Value& value) {
  const auto exactly = [](double number) {
    const bool whole = std::abs(number) < exact_integer_limit && number == std::floor(number);
    return whole ? Interval{number, number, static_cast<int64_t>(std::abs(number))}
                 : rounded_outwards({number, number});
  };
  if (const auto* whole = std::get_if<int64_t>(&value)) return exactly(static_cast<double>(*whole));
  if (const auto* flag = std::get_if<bool>(&value)) return exactly(*flag ? 1 : 0);
  if (const auto* real = std::get_if<double>(&value)) return exactly(*real);
  return {};
}

}  // namespace hnstune
