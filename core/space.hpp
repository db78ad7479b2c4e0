// The configurations that may be tried: parameters, and conditions that prune them while they are enumerated.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "core/random.hpp"
#include "core/value.hpp"

namespace hnstune {

struct Parameter {
  std::string name;
  std::vector<Value> values;
  bool needs_build = true;  ///< false where it only changes the launch or the buffers
};

struct Condition {
  std::vector<size_t> uses;  ///< positions of the parameters that it reads
  /// Gets one value for each parameter; only those in `uses` are meaningful.
  std::function<bool(std::span<const Value>)> holds;
};

/// For each parameter, the position of its value.
using Point = std::vector<uint16_t>;

struct Count {
  double amount = 0;
  bool exact = true;  ///< false where the conditions were too costly and it was estimated by sampling
};

struct Space {
  static constexpr size_t max_values = 65535;

  std::vector<Parameter> parameters;
  std::vector<Condition> conditions;

  /// Adds a condition on a whole configuration, which cannot prune.
  void require(const std::function<bool(const Config&)>& holds);

  [[nodiscard]] Config config(const Point& point) const;
  /// The point of a configuration, if all its values are listed. Other names in it are ignored.
  [[nodiscard]] std::optional<Point> point(const Config& config) const;
  [[nodiscard]] bool allows(const Point& point) const;
  [[nodiscard]] bool allows(const Config& config) const;

  [[nodiscard]] Count count() const;
  /// The first `limit` valid points after `start`, or from the beginning, in lexicographic order.
  [[nodiscard]] std::vector<Point> list(size_t limit, const Point& start = {}) const;
  /// Up to `limit` distinct valid points in random order: all of them where they are few.
  [[nodiscard]] std::vector<Point> sample(size_t limit, Random& random) const;
};

}  // namespace hnstune
