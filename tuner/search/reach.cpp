#include "tuner/search/reach.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/expression.hpp"
#include "core/schedule.hpp"

namespace hnstune {
namespace {

/// A kernel that is this quick is also checked at many times its size, if the product of its sizes stays this small.
constexpr double quick_seconds = 1e-3, cheap_volume = 1 << 23;
constexpr int64_t far_factor = 16;
/// One size may be the side of a cube, so the data there must stay small too.
constexpr int64_t cheap_bytes = 128 << 20;
/// A size that is a third of the tuned one is cheap to check, and still takes many work-groups.
constexpr int64_t nearby_divisor = 3;
/// The tails that a vector of four can leave.
constexpr int64_t tails = 3;

/// With their exponents.
std::map<int64_t, int> prime_factors(int64_t number) {
  constexpr int64_t largest_tried = 1 << 20;
  std::map<int64_t, int> factors;
  for (int64_t p = 2; p * p <= number && p < largest_tried; ++p) {
    for (; number % p == 0; number /= p) ++factors[p];
  }
  if (number > 1) ++factors[number];
  return factors;
}

/// `step` times an odd prime that the tuned size lacks, from `least` up: a multiple of nothing else that matters. The
/// prime is one short of a multiple of the vector widths, which leaves the longest tail.
int64_t unremarkable(int64_t tuned, int64_t step, int64_t least) {
  constexpr int64_t widest_vector = 16, usual_vector = 4;
  int64_t factor = std::max<int64_t>(least / step, 3);
  const int64_t width = factor >= usual_vector * widest_vector ? widest_vector : usual_vector;
  while ((factor + 1) % width != 0 || tuned % factor == 0 || prime_factors(factor).begin()->first != factor) ++factor;
  return step * factor;
}

/// An unremarkable size, and the two below it, which leave other tails. Tiny ones would show other faults than those.
std::array<int64_t, tails> with_shorter_tails(int64_t size, int64_t step) {
  if (size <= tails * step) return {size, size, size};
  return {size, size - step, size - 2 * step};
}

/// The smallest divisor of the tuned size whose multiples pass.
int64_t find_step(int64_t tuned, const std::function<bool(int64_t)>& passes) {
  const auto suffices = [&](int64_t step) {
    const auto sizes = with_shorter_tails(unremarkable(tuned, step, tuned / nearby_divisor), step);
    return std::all_of(sizes.begin(), sizes.end(), passes);
  };
  if (suffices(1)) return 1;
  int64_t step = tuned;
  for (const auto& [prime, exponent] : prime_factors(tuned)) {
    // Bisects how often the prime can be taken out.
    for (int left = exponent; left > 0;) {
      const int tried = (left + 1) / 2;
      int64_t smaller = step;
      for (int i = 0; i < tried; ++i) smaller /= prime;
      const bool enough = suffices(smaller);
      if (enough) step = smaller;
      left = enough ? left - tried : tried - 1;
    }
  }
  return step;
}

bool holds(const Rule& condition, const Shape& shape) {
  return condition.empty() || is_true(Scope({}, shape).evaluate(condition));
}

Rule only(const Shape& shape) {
  std::vector<Rule> terms;
  for (const auto& [name, size] : shape) terms.push_back(fmt::format("{} == {}", name, size));
  return fmt::format("{}", fmt::join(terms, " and "));
}

Rule admitting(Rule condition, const std::vector<Shape>& shapes) {
  for (const Shape& shape : shapes) {
    if (!holds(condition, shape)) condition += " or " + only(shape);
  }
  return condition;
}

class Survey {
 public:
  Survey(const Shape& tuned, double seconds, const SizeJudge& judge, Reach& reach)
      : tuned_(tuned), base_(tuned), judge_(judge), reach_(reach) {
    for (const Shape& shape : judge.faults) findings_[shape] = Finding::wrong;
    double volume = far_factor;
    for (const auto& size : tuned) volume *= static_cast<double>(size.second);
    goes_far_ = seconds < quick_seconds && volume <= cheap_volume;
  }

  /// Most kernels are right wherever their rules allow, which a few checks of all sizes at once can show.
  bool try_together(const Shape& anchor) {
    Shape steps;
    Shape nearby;
    int64_t last = 0;
    for (const auto& [name, tuned] : anchor) {
      const int64_t step = steps[name] = find_step(tuned, [&, &name = name](int64_t size) {
        return allows(overlay(anchor, {{name, size}}));
      });
      if (tuned_.at(name) % step != 0) return false;
      nearby[name] = unremarkable(tuned, step, tuned / nearby_divisor);
      if (nearby[name] == last) nearby[name] = unremarkable(tuned, step, last + step);  // Squares hide mixed-up sizes.
      last = nearby[name];
    }
    for (int64_t tail = 0; tail < tails; ++tail) {
      Shape shape = nearby;
      for (auto& [name, size] : shape) size = with_shorter_tails(size, steps[name]).at(tail);
      if (!passes(shape)) return false;
    }
    steps_ = steps;
    base_ = nearby;
    smallest_passes_ = passes(steps);
    return true;
  }

  /// Adds the terms of a condition on one size.
  void try_alone(const std::string& name, std::vector<Rule>& terms) {
    const int64_t tuned = tuned_.at(name);
    int64_t least = std::min(tuned, base_.at(name));
    int64_t most = std::max(tuned, base_.at(name));
    const auto passes_at = [&](int64_t size) {
      if (!passes(changed(name, size))) return false;
      least = std::min(least, size);
      most = std::max(most, size);
      return true;
    };
    const int64_t step = steps_.empty() ? find_step(tuned, passes_at) : steps_.at(name);
    if (step == tuned && !passes_at(unremarkable(tuned, step, 0))) {
      // It may take only powers of two, which a step cannot say.
      if (tuned % 2 == 0) passes_at(tuned / 2);
      passes_at(2 * tuned);
      return terms.push_back(fmt::format("{} == {}", name, tuned));
    }
    if (step > 1) terms.push_back(fmt::format("{} % {} == 0", name, step));
    const int64_t nearby = unremarkable(tuned, step, tuned / nearby_divisor);
    if (!smallest_passes_ && !passes_at(step)) {
      if (nearby < least) passes_at(nearby);  // The checks that a family shares may all be above this size.
      terms.push_back(fmt::format("{} >= {}", name, least));
    }
    const int64_t far = unremarkable(tuned, step, far_factor * tuned);
    const int64_t twice = unremarkable(tuned, step, 2 * tuned);
    if (!passes_at(goes_far_ && judge_.bytes(changed(name, far)) <= cheap_bytes ? far : twice)) {
      passes_at(twice);
      terms.push_back(fmt::format("{} <= {}", name, most));
    }
    // A fault may need two awkward sizes at once, as a forgotten corner does.
    if (steps_.empty() && passes_at(nearby)) base_[name] = nearby;
  }

  [[nodiscard]] bool admits_a_fault(const Rule& condition) const {
    return std::any_of(findings_.begin(), findings_.end(), [&](const auto& entry) {
      return entry.second == Finding::wrong && holds(condition, entry.first);
    });
  }

 private:
  [[nodiscard]] Shape changed(const std::string& name, int64_t size) const { return overlay(base_, {{name, size}}); }

  bool allows(const Shape& shape) {
    if (judge_.allows(shape)) return true;
    reach_.gaps.push_back(shape);
    return false;
  }

  bool passes(const Shape& shape) {
    const auto [entry, added] = findings_.emplace(shape, shape == tuned_ ? Finding::right : Finding::unknown);
    if (added && shape != tuned_ && allows(shape) && (entry->second = judge_.check(shape)) != Finding::unknown)
      (entry->second == Finding::right ? reach_.checked : reach_.gaps).push_back(shape);
    return entry->second == Finding::right;
  }

  const Shape& tuned_;
  Shape base_;   ///< what the other sizes are while one varies
  Shape steps_;  ///< once they have passed together
  bool smallest_passes_ = false, goes_far_ = false;
  const SizeJudge& judge_;
  Reach& reach_;
  std::map<Shape, Finding> findings_;
};

struct StepBarrer {
  const Config& config;
  std::set<std::string> varying;  ///< the sizes, and the variables that depend on one
  std::set<std::string> taken, barred;

  [[nodiscard]] bool varies(const Rule& rule) const {
    const std::vector<std::string> names = rule.empty() ? std::vector<std::string>{} : Expression(rule).names();
    return std::any_of(names.begin(), names.end(), [&](const std::string& name) { return varying.contains(name); });
  }

  [[nodiscard]] bool parameters_exclude(const Step& step) const try {
    return !step.when.empty() && !is_true(Scope(config).evaluate(step.when));
  } catch (const Error&) {  // It reads more than those.
    return false;
  }

  void visit(std::vector<Step>& steps, const std::vector<Step>& placed, bool within_varying) {
    for (size_t i = 0; i < steps.size(); ++i) {
      Step& step = steps[i];
      if (parameters_exclude(step)) continue;
      const bool sets = step.kind == Step::Kind::set || step.kind == Step::Kind::each;
      const bool depends = within_varying || varies(step.when) || (sets && varies(step.value));
      if (sets && depends) varying.insert(step.name);
      visit(step.steps, placed.at(i).steps, depends);
      if (!depends || sets || step.kind == Step::Kind::loop || taken.contains(placed[i].where)) continue;
      (step.kind == Step::Kind::launch ? step.global.at(0) : step.value) = "0";
      if (step.kind != Step::Kind::launch) step.starts.resize(step.buffer_count());
      barred.insert(placed[i].where);
    }
  }
};

}  // namespace

Reach find_reach(const Shape& tuned, const std::vector<Shape>& known, double seconds, const SizeJudge& judge,
                 const Shape& anchor) {
  Reach reach{known};
  reach.checked.push_back(tuned);
  Survey survey(tuned, seconds, judge, reach);
  if (anchor.empty() || anchor == tuned || !survey.try_together(anchor)) survey.try_together(tuned);
  std::vector<Rule> terms;
  for (const auto& size : tuned) survey.try_alone(size.first, terms);
  std::sort(reach.checked.begin(), reach.checked.end());
  reach.checked.erase(std::unique(reach.checked.begin(), reach.checked.end()), reach.checked.end());
  const Rule general = fmt::format("{}", fmt::join(terms, " and "));
  reach.condition = admitting(survey.admits_a_fault(general) ? only(tuned) : general, reach.checked);
  return reach;
}

std::set<std::string> bar_unchecked_steps(Plan& plan, const Plan& placed, const std::vector<Shape>& checked) {
  StepBarrer barrer{plan.config};
  for (const auto& size : checked.at(0)) barrer.varying.insert(size.first);
  for (const Shape& shape : checked) {
    for (const Command& command : unroll_if_possible(placed, shape).commands) barrer.taken.insert(command.where);
  }
  // A loop may read what it sets further down.
  for (size_t known = SIZE_MAX; std::exchange(known, barrer.varying.size()) != barrer.varying.size();)
    barrer.visit(plan.steps, placed.steps, false);
  return barrer.barred;
}

Rule only_at(const std::vector<Shape>& shapes) { return admitting(only(shapes.at(0)), shapes); }

}  // namespace hnstune
