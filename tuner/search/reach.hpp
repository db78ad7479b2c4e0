// How far from the tuned size a configuration may be offered, found by checking it at a few other sizes.
#pragma once

#include "core/plan.hpp"
#include "tuner/search/evaluator.hpp"

namespace hnstune {

/// `unknown`: the size has no reference, or time is up.
enum class Finding { right, wrong, unknown };

struct SizeJudge {
  std::function<bool(const Shape&)> allows;  ///< by the configuration's own rules, which costs nothing
  std::function<Finding(const Shape&)> check;
  std::vector<Shape> faults;  ///< where it is already known to be wrong
  std::function<int64_t(const Shape&)> bytes = [](const Shape&) { return 0; };  ///< of its data, where rules tell
};

struct Reach {
  std::vector<Shape> checked;  ///< where it was right
  Rule condition;              ///< what the checks support; empty for every size
  std::vector<Shape> gaps;     ///< sizes that another configuration might serve
};

/// Takes each size to a prime and its neighbours, or else finds the step that it must be a multiple of; to the
/// smallest; and to a larger one. `known` are further shapes at which it has passed, and `seconds` is one run at
/// `tuned`.
Reach find_reach(const Shape& tuned, const std::vector<Shape>& known, double seconds, const SizeJudge& judge);
/// The same from a survey around another size, without a check. None unless that admits `tuned` and no fault.
std::optional<Reach> reuse_reach(Reach earlier, const Shape& tuned, const std::vector<Shape>& known,
                                 const std::vector<Shape>& faults);
/// A condition that holds at these shapes alone.
Rule only_at(const std::vector<Shape>& shapes);

}  // namespace hnstune
