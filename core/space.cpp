#include "core/space.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>
#include <utility>

#include "core/space_walk.hpp"

namespace hnstune {
namespace {

/// Steps before a walk gives up: a few seconds of work.
constexpr int64_t walk_budget = 50'000'000;
/// Milliseconds of work, for what is worth having only if it comes cheaply.
constexpr int64_t short_budget = 100'000;
/// Random paths behind an estimated count, which bring it within a few percent for most spaces.
constexpr int estimate_paths = 4000;
/// If fewer of them reach a valid point, their mean is mostly luck.
constexpr int enough_arrivals = 200;
/// Uniform draws for each point wanted. Where fewer than one in so many is valid, a sample need not be uniform.
constexpr size_t draws_per_point = 40;
/// Then come walks from random places, with steps for each parameter that allow a little backtracking.
constexpr size_t walks_per_point = 2;
constexpr int64_t steps_per_parameter = 400;
/// A condition on a whole configuration builds a map, and mostly a plan too.
constexpr int cost_of_a_config = 25;

std::vector<size_t> all_parameters(const Space& space) {
  std::vector<size_t> order(space.parameters.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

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

/// The mean of random paths, which end at `last_step`.
double estimate_count(SpaceWalk& walk, int64_t last_step) {
  Random random(0);
  double mean = 0;
  int most_arrived = 0;
  for (const auto choice : {SpaceWalk::Choice::by_halving, SpaceWalk::Choice::among_all}) {
    double sum = 0;
    int paths = 0;
    int arrived = 0;
    for (; paths < estimate_paths && walk.steps() < last_step; ++paths) {
      const double product = walk.estimate(random, choice);
      sum += product;
      arrived += product > 0 ? 1 : 0;
    }
    if (arrived > std::exchange(most_arrived, arrived)) mean = sum / paths;
    if (arrived >= enough_arrivals) break;
  }
  return mean;
}

/// Of one group. What it spends comes off `budget`, so that many hard groups take little longer than one.
Count count_group(const Space& space, const std::vector<size_t>& group, int64_t& budget) {
  SpaceWalk walk(space, group);
  if (walk.unconstrained()) return {group.empty() ? 1 : static_cast<double>(space.parameters[group[0]].values.size())};
  const int64_t allowed = std::max(budget, short_budget);
  double found = 0;
  const bool ended = walk.run(allowed, [&](const Point&) { return ++found > 0; });
  const double amount = ended ? found : std::max(found, estimate_count(walk, 2 * allowed));
  budget -= walk.steps();
  return {amount, ended, !ended && amount == 0};
}

}  // namespace

void Space::require(const std::function<bool(const Config&)>& holds) {
  std::vector<std::string> names;
  names.reserve(parameters.size());
  for (const Parameter& parameter : parameters) names.push_back(parameter.name);
  conditions.push_back({all_parameters(*this),
                        [names, holds](std::span<const Value> values) {
                          Config config;
                          for (size_t i = 0; i < names.size(); ++i) config[names[i]] = values[i];
                          return holds(config);
                        },
                        nullptr, cost_of_a_config});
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
    const auto position = parameter.values.position(given->second);
    if (!position) return std::nullopt;
    point.push_back(static_cast<uint16_t>(*position));
  }
  return point;
}

bool Space::allows(const Point& point) const {
  std::vector<Value> values;
  values.reserve(parameters.size());
  for (size_t i = 0; i < parameters.size(); ++i) values.push_back(parameters[i].values[point[i]]);
  return std::all_of(conditions.begin(), conditions.end(), [&](const Condition& c) { return c.holds(values); });
}

bool Space::allows(const Config& config) const {
  const auto found = point(config);
  return found && allows(*found);
}

Count Space::count() const {
  constexpr double largest = std::numeric_limits<double>::max();
  Count total{1};
  int64_t budget = walk_budget;
  for (const auto& group : independent_groups(*this)) {
    const Count part = count_group(*this, group, budget);
    if (part.exact && part.amount == 0) return part;
    total.amount = std::min(total.amount * std::min(part.amount, largest), largest);
    total.exact = total.exact && part.exact && total.amount < largest;
    total.gave_up = total.gave_up || part.gave_up;
  }
  return total;
}

Listing Space::list(size_t limit, const Point& start) const {
  Listing listing;
  SpaceWalk walk(*this, all_parameters(*this));
  const auto keep = [&](const Point& point) {
    if (listing.points.size() == limit) return false;
    listing.points.push_back(point);
    // A short look further tells whether that was the last.
    if (listing.points.size() == limit) walk.set_budget(short_budget);
    return true;
  };
  listing.complete = walk.run(walk_budget, keep, nullptr, start);
  return listing;
}

std::vector<Point> Space::sample(size_t limit, Random& random) const {
  std::vector<size_t> order;
  for (const auto& group : independent_groups(*this)) order.insert(order.end(), group.begin(), group.end());
  SpaceWalk walk(*this, order);
  std::vector<Point> first;
  const bool few = walk.run(walk_budget, [&](const Point& point) {
    first.push_back(point);
    return first.size() <= limit;
  });
  std::set<Point> found;
  const int64_t last_step = walk.steps() + walk_budget;
  const auto wants_more = [&] { return !few && found.size() < limit && walk.steps() < last_step; };
  const auto keep_one = [&](const Point& point) {
    found.insert(point);
    return false;
  };
  for (size_t i = 0; i / draws_per_point < limit && wants_more(); ++i) {
    if (const auto point = walk.draw(random)) found.insert(*point);
  }
  for (size_t i = 0; i / walks_per_point < limit && wants_more(); ++i)
    walk.run(steps_per_parameter * std::ssize(order), keep_one, &random);
  for (size_t i = 0; i < first.size() && found.size() < limit; ++i) found.insert(first[i]);
  std::vector<Point> points(found.begin(), found.end());
  random.shuffle(points);
  return points;
}

}  // namespace hnstune
