#include "core/space.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace hnstune {
namespace {

/// Values tried before a walk gives up; a few seconds of work.
constexpr int64_t walk_budget = 20'000'000;

std::vector<size_t> all_parameters(const Space& space) {
  std::vector<size_t> order(space.parameters.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

/// Depth-first over some parameters, testing each condition as soon as the last value that it reads is set.
class SpaceWalk {
 public:
  SpaceWalk(const Space& space, std::vector<size_t> order)
      : space_(space),
        order_(std::move(order)),
        due_(order_.size()),
        point_(space.parameters.size()),
        values_(point_.size()) {
    for (const Condition& condition : space.conditions) {
      if (condition.uses.empty()) possible_ = possible_ && condition.holds(values_);
      const auto last =
          std::find_first_of(order_.rbegin(), order_.rend(), condition.uses.begin(), condition.uses.end());
      if (last != order_.rend()) due_[order_.rend() - last - 1].push_back(&condition);
    }
  }

  /// Calls `visit` until it returns false. True if the walk came to its end. With `random`, each level starts anywhere.
  template <class Visit>
  bool run(int64_t budget, const Visit& visit, Random* random = nullptr, const Point& start = {}) {
    left_ = budget;
    random_ = random;
    return !possible_ || descend(0, visit, start.empty() ? nullptr : &start);
  }

  /// Knuth's estimator: the product of the numbers of valid choices along one random path.
  double estimate(Random& random) {
    double product = possible_ ? 1 : 0;
    for (size_t depth = 0; depth < order_.size(); ++depth) {
      std::vector<size_t> valid;
      for (size_t i = 0; i < width(depth); ++i) {
        if (assign(depth, i)) valid.push_back(i);
      }
      if (valid.empty()) return 0;
      product *= static_cast<double>(valid.size());
      assign(depth, valid[random.below(valid.size())]);
    }
    return product;
  }

 private:
  [[nodiscard]] size_t width(size_t depth) const { return space_.parameters[order_[depth]].values.size(); }

  bool assign(size_t depth, size_t position) {
    const size_t parameter = order_[depth];
    point_[parameter] = static_cast<uint16_t>(position);
    values_[parameter] = space_.parameters[parameter].values[position];
    return std::all_of(due_[depth].begin(), due_[depth].end(), [&](const Condition* c) { return c->holds(values_); });
  }

  template <class Visit>
  bool descend(size_t depth, const Visit& visit, const Point* start) {
    if (depth == order_.size()) return start != nullptr || visit(point_);
    const size_t shift = random_ != nullptr ? random_->below(width(depth)) : 0;
    for (size_t i = start != nullptr ? (*start)[order_[depth]] : 0; i < width(depth); ++i, start = nullptr) {
      if (--left_ < 0 || (assign(depth, (i + shift) % width(depth)) && !descend(depth + 1, visit, start))) return false;
    }
    return true;
  }

  const Space& space_;
  std::vector<size_t> order_;
  std::vector<std::vector<const Condition*>> due_;
  Point point_;
  std::vector<Value> values_;
  bool possible_ = true;
  int64_t left_ = 0;
  Random* random_ = nullptr;
};

/// Sets of parameters that no condition joins, each ordered so that its conditions come due early.
std::vector<std::vector<size_t>> independent_groups(const Space& space) {
  std::vector<size_t> label = all_parameters(space);
  std::vector<size_t> order;
  for (const Condition& condition : space.conditions) {
    for (const size_t used : condition.uses) {
      std::replace(label.begin(), label.end(), size_t{label[used]}, size_t{label[condition.uses[0]]});
      order.push_back(used);
    }
  }
  for (const size_t parameter : all_parameters(space)) order.push_back(parameter);
  std::vector<std::vector<size_t>> groups(label.size() + 1);
  for (const size_t parameter : order) {
    auto& group = groups[label[parameter]];
    if (std::find(group.begin(), group.end(), parameter) == group.end()) group.push_back(parameter);
  }
  return groups;
}

}  // namespace

void Space::require(const std::function<bool(const Config&)>& holds) {
  std::vector<std::string> names;
  for (const Parameter& parameter : parameters) names.push_back(parameter.name);
  conditions.push_back({all_parameters(*this), [names, holds](std::span<const Value> values) {
                          Config config;
                          for (size_t i = 0; i < names.size(); ++i) config[names[i]] = values[i];
                          return holds(config);
                        }});
}

Config Space::config(const Point& point) const {
  Config config;
  for (size_t i = 0; i < parameters.size(); ++i) config[parameters[i].name] = parameters[i].values[point[i]];
  return config;
}

std::optional<Point> Space::point(const Config& config) const {
  Point point;
  for (const Parameter& parameter : parameters) {
    const auto given = config.find(parameter.name);
    if (given == config.end()) return std::nullopt;
    const auto found = std::find(parameter.values.begin(), parameter.values.end(), given->second);
    if (found == parameter.values.end()) return std::nullopt;
    point.push_back(static_cast<uint16_t>(found - parameter.values.begin()));
  }
  return point;
}

bool Space::allows(const Point& point) const {
  std::vector<Value> values;
  for (size_t i = 0; i < parameters.size(); ++i) values.push_back(parameters[i].values[point[i]]);
  return std::all_of(conditions.begin(), conditions.end(), [&](const Condition& c) { return c.holds(values); });
}

bool Space::allows(const Config& config) const {
  const auto found = point(config);
  return found && allows(*found);
}

Count Space::count() const {
  Count total{1, true};
  for (const auto& group : independent_groups(*this)) {
    SpaceWalk walk(*this, group);
    double found = 0;
    if (!walk.run(walk_budget, [&](const Point&) { return ++found > 0; })) {
      constexpr int paths = 4000;
      Random random(0);
      found = 0;
      for (int i = 0; i < paths; ++i) found += walk.estimate(random) / paths;
      total.exact = false;
    }
    total.amount *= found;
  }
  return total;
}

std::vector<Point> Space::list(size_t limit, const Point& start) const {
  std::vector<Point> points;
  const auto keep = [&](const Point& point) {
    points.push_back(point);
    return points.size() < limit;
  };
  SpaceWalk(*this, all_parameters(*this)).run(walk_budget, keep, nullptr, start);
  return points;
}

std::vector<Point> Space::sample(size_t limit, Random& random) const {
  std::vector<size_t> order;
  for (const auto& group : independent_groups(*this)) order.insert(order.end(), group.begin(), group.end());
  SpaceWalk walk(*this, order);
  std::set<Point> found;
  const auto more = [&](const Point& point) { return found.insert(point).second && found.size() <= limit; };
  if (!walk.run(walk_budget, more)) {
    found.clear();
    const auto first = [&](const Point& point) {
      found.insert(point);
      return false;
    };
    // A walk with no steps to spare for backtracking is rejection sampling, which is uniform. Sparse spaces need more.
    for (size_t tries = 0; tries < 42 * limit && found.size() < limit; ++tries) {
      walk.run(tries < 40 * limit ? std::ssize(order) : 1000, first, &random);
    }
  }
  std::vector<Point> points(found.begin(), found.end());
  random.shuffle(points);
  return points;
}

}  // namespace hnstune
