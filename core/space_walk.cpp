#include "core/space_walk.hpp"

#include <algorithm>
#include <utility>

namespace hnstune {
namespace {

/// Up to so many values are tried one by one, since halving them would cost about as many tests as it saves.
constexpr size_t short_stretch = 12;
/// Steps for trimming the lists before a walk: milliseconds, as conditions may push each other one value at a time.
constexpr int64_t trim_budget = 100'000;
/// No small space takes so many, so those are always walked to their end.
constexpr int64_t steps_between_asking = 200'000;

}  // namespace

size_t SpaceWalk::Stretch::parts() const { return size() <= short_stretch ? size() : 2; }

SpaceWalk::Stretch SpaceWalk::Stretch::part(size_t index) const {
  if (size() <= short_stretch) return {first + index, first + index + 1};
  const size_t middle = first + size() / 2;
  return index == 0 ? Stretch{first, middle} : Stretch{middle, last};
}

SpaceWalk::SpaceWalk(const Space& space, const std::vector<size_t>& order)
    : space_(space),
      point_(space.parameters.size()),
      values_(point_.size()),
      box_(point_.size()),
      rejected_at_(space.conditions.size(), -1) {
  std::vector<Level*> level_of(point_.size());
  levels_.reserve(order.size());
  for (const size_t parameter : order) {
    const ValueList& values = space.parameters[parameter].values;
    const Interval bounds = values.empty() ? Interval{} : values.bounds(0, values.size());
    level_of[parameter] = &levels_.emplace_back(Level{parameter, {0, values.size()}, bounds});
    possible_ = possible_ && !values.empty();
  }
  for (size_t c = 0; c < space.conditions.size(); ++c) {
    const Condition& condition = space.conditions[c];
    if (condition.uses.empty()) possible_ = possible_ && condition.holds(values_);
    if (condition.uses.empty() || level_of[condition.uses[0]] == nullptr) continue;
    const Level* last = level_of[condition.uses[0]];
    for (const size_t used : condition.uses) last = std::max<const Level*>(last, level_of[used]);
    for (const size_t used : condition.uses) {
      Level& level = *level_of[used];
      (&level == last ? level.due : level.waiting).push_back(c);
    }
  }
  trim();
}

void SpaceWalk::trim() {
  set_budget(trim_budget);
  reopen();
  for (bool changed = possible_; std::exchange(changed, false);) {
    for (Level& level : levels_) {
      const auto first = outermost(level, level.all, Side::front);
      const auto last = first ? outermost(level, {*first, level.all.last}, Side::back) : std::nullopt;
      if (!first || !last) {
        possible_ = false;
        return;
      }
      if (const Stretch kept{*first, *last + 1}; kept.size() < level.all.size()) {
        level.all = kept;
        level.bounds = space_.parameters[level.parameter].values.bounds(kept.first, kept.last);
        changed = true;
      }
      box_[level.parameter] = level.bounds;
    }
  }
}

std::optional<size_t> SpaceWalk::outermost(const Level& level, Stretch stretch, Side side) {
  const size_t edge = side == Side::front ? stretch.first : stretch.last - 1;
  const auto may_hold = [&](size_t c) {
    const Condition& condition = space_.conditions[c];
    if (!condition.may_hold) return true;
    steps_ += condition.cost;
    return condition.may_hold(box_);
  };
  const auto is_open = [&](Stretch part) {
    box_[level.parameter] = space_.parameters[level.parameter].values.bounds(part.first, part.last);
    return std::all_of(level.due.begin(), level.due.end(), may_hold) &&
           std::all_of(level.waiting.begin(), level.waiting.end(), may_hold);
  };
  if (steps_ >= last_step_ || is_open({edge, edge + 1})) return edge;
  if (stretch.size() == 1 || !is_open(stretch)) return std::nullopt;
  for (size_t i = 0; i < stretch.parts(); ++i) {
    const Stretch part = stretch.part(side == Side::front ? i : stretch.parts() - 1 - i);
    if (const auto found = outermost(level, part, side)) return found;
  }
  return std::nullopt;
}

bool SpaceWalk::unconstrained() const {
  return possible_ && std::all_of(levels_.begin(), levels_.end(), [](const Level& level) { return level.due.empty(); });
}

bool SpaceWalk::is_spent() {
  if (space_.may_go_on && steps_ - asked_at_ >= steps_between_asking) {
    if (!space_.may_go_on()) return true;
    asked_at_ = steps_;
  }
  return steps_ >= last_step_;
}

void SpaceWalk::reopen() {
  for (const Level& level : levels_) box_[level.parameter] = level.bounds;
}

bool SpaceWalk::narrow(const Level& level, Stretch stretch) {
  const ValueList& values = space_.parameters[level.parameter].values;
  const bool chosen = stretch.size() == 1;
  ++steps_;
  if (chosen) {
    point_[level.parameter] = static_cast<uint16_t>(stretch.first);
    values_[level.parameter] = values[stretch.first];
  }
  box_[level.parameter] = chosen ? interval_of(values_[level.parameter]) : values.bounds(stretch.first, stretch.last);
  const auto passes = [&](size_t c, bool decidable) {
    const Condition& condition = space_.conditions[c];
    if (!decidable && !condition.may_hold) return true;
    steps_ += condition.cost;
    const bool passed = decidable ? condition.holds(values_) : condition.may_hold(box_);
    if (!passed) rejected_at_[c] = steps_;
    return passed;
  };
  return std::all_of(level.due.begin(), level.due.end(), [&](size_t c) { return passes(c, chosen); }) &&
         std::all_of(level.waiting.begin(), level.waiting.end(), [&](size_t c) { return passes(c, false); });
}

bool SpaceWalk::mattered_since(const Level& level, int64_t step) const {
  return found_at_ >= step ||
         std::any_of(level.waiting.begin(), level.waiting.end(), [&](size_t c) { return rejected_at_[c] > step; });
}

SpaceWalk::End SpaceWalk::search(size_t depth, Stretch stretch, const Point* start) {
  const Level& level = levels_[depth];
  const size_t parts = stretch.parts();
  const size_t shift = random_ != nullptr ? random_->below(parts) : 0;
  for (size_t i = 0; i < parts; ++i) {
    const Stretch part = stretch.part(i + shift < parts ? i + shift : i + shift - parts);
    if (start != nullptr && part.last <= (*start)[level.parameter]) continue;
    if (start != nullptr && part.first > (*start)[level.parameter]) start = nullptr;
    const Point* resumed = std::exchange(start, nullptr);
    if (is_spent()) return End::stopped;
    if (!narrow(level, part)) continue;
    if (part.size() > 1) {
      if (const End end = search(depth, part, resumed); end != End::searched) return end;
      continue;
    }
    const int64_t before = steps_;
    if (!descend(depth + 1, resumed)) return End::stopped;
    if (resumed == nullptr && !mattered_since(level, before)) return End::hopeless;
  }
  return End::searched;
}

bool SpaceWalk::descend(size_t depth, const Point* start) {
  if (depth == levels_.size()) {
    found_at_ = steps_;
    return start != nullptr || (*visit_)(point_);
  }
  const End end = search(depth, levels_[depth].all, start);
  box_[levels_[depth].parameter] = levels_[depth].bounds;
  return end != End::stopped;
}

bool SpaceWalk::run(int64_t budget, const Visit& visit, Random* random, const Point& start) {
  set_budget(budget);
  visit_ = &visit;
  random_ = random;
  reopen();
  return !possible_ || descend(0, start.empty() ? nullptr : &start);
}

std::optional<Point> SpaceWalk::draw(Random& random) {
  reopen();
  const auto choose = [&](const Level& level) {
    const size_t position = level.all.first + random.below(level.all.size());
    return narrow(level, {position, position + 1});
  };
  return possible_ && std::all_of(levels_.begin(), levels_.end(), choose) ? std::optional(point_) : std::nullopt;
}

void SpaceWalk::add_open_parts(const Level& level, Stretch stretch, Choice choice, std::vector<Stretch>& open) {
  for (size_t i = 0; i < stretch.parts(); ++i) {
    const Stretch part = stretch.part(i);
    if (!narrow(level, part)) continue;
    if (choice == Choice::by_halving || part.size() == 1) {
      open.push_back(part);
    } else {
      add_open_parts(level, part, choice, open);
    }
  }
}

double SpaceWalk::estimate(Random& random, Choice choice) {
  reopen();
  double product = possible_ ? 1 : 0;
  std::vector<Stretch> open;
  for (const Level& level : levels_) {
    Stretch stretch = level.all;
    do {
      open.clear();
      add_open_parts(level, stretch, choice, open);
      if (open.empty()) return 0;
      product *= static_cast<double>(open.size());
      stretch = open[random.below(open.size())];
    } while (stretch.size() > 1);
    narrow(level, stretch);
  }
  return product;
}

}  // namespace hnstune
