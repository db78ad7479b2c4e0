// The configurations that may be tried: parameters, and conditions that prune them while they are enumerated.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/interval.hpp"
#include "core/random.hpp"
#include "core/value.hpp"
#include "core/value_list.hpp"

namespace hnstune {

struct Parameter {
  std::string name;
  ValueList values;
  bool needs_build = true;  ///< false where it only changes the launch or the buffers
};

struct Condition {
  std::vector<size_t> uses;  ///< positions of the parameters that it reads
  /// Gets one value for each parameter; only those in `uses` are meaningful.
  std::function<bool(std::span<const Value>)> holds;
  /// Optional: false if it fails for all values within the intervals, which prunes before the last of them is chosen.
  std::function<bool(std::span<const Interval>)> may_hold;
  int cost = 1;  ///< of one test, where a short expression has 1
};

/// For each parameter, the position of its value.
using Point = std::vector<uint16_t>;

struct Count {
  double amount = 0;     ///< at least the points that were found, and at most the largest double
  bool exact = true;     ///< false where it was estimated by sampling, or is too large for a double
  bool gave_up = false;  ///< no valid point was found, though there may be some
};

struct Listing {
  std::vector<Point> points;
  /// There is no valid point after these. If not, and they are fewer than were asked for, the walk gave up.
  bool complete = false;
};

struct Space {
  static constexpr size_t max_values = 65535;

  std::vector<Parameter> parameters;
  std::vector<Condition> conditions;
  /// Optional: asked every few milliseconds of a walk, which gives up if it is false.
  std::function<bool()> may_go_on;

  /// Adds a condition on a whole configuration, which cannot prune.
  void require(const std::function<bool(const Config&)>& holds);

  [[nodiscard]] Config config(const Point& point) const;
  /// The point of a configuration, if all its values are listed. Other names in it are ignored.
  [[nodiscard]] std::optional<Point> point(const Config& config) const;
  [[nodiscard]] bool allows(const Point& point) const;
  [[nodiscard]] bool allows(const Config& config) const;

  [[nodiscard]] Count count() const;
  /// The first `limit` valid points after `start`, or from the beginning, in lexicographic order.
  [[nodiscard]] Listing list(size_t limit, const Point& start = {}) const;
  /// Up to `limit` distinct valid points in random order: all of them where they are few, unless the walk gives up.
  [[nodiscard]] std::vector<Point> sample(size_t limit, Random& random) const;
};

}  // namespace hnstune
