// How far from the tuned size a configuration may be offered, found by checking it at a few other sizes.
#pragma once

#include <set>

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
/// `tuned`. The primes are sought near `anchor`, where an earlier survey may have checked them, if that is given.
Reach find_reach(const Shape& tuned, const std::vector<Shape>& known, double seconds, const SizeJudge& judge,
                 const Shape& anchor = {});
/// Gives no work to each step that another size might take and no checked one does, so that the plan is not offered
/// there. `placed` is the same plan with each step's `where`, and those of the barred ones are returned.
std::set<std::string> bar_unchecked_steps(Plan& plan, const Plan& placed, const std::vector<Shape>& checked);
/// A condition that holds at these shapes alone.
Rule only_at(const std::vector<Shape>& shapes);

}  // namespace hnstune
