#include "api/other_sizes.hpp"

#include "tuner/search/reach.hpp"

namespace hnstune {
namespace {

constexpr size_t most_fallbacks = 2;
/// At each size that the winner cannot serve, this many of the fastest others are checked, and then the default.
constexpr size_t most_auditions = 4;

class SizeChecks {
 public:
  SizeChecks(const Workload& workload, const DeviceInfo& device, DeviceEvaluator& evaluator, Shape tuned,
             double seconds)
      : workload_(workload), device_(device), evaluator_(evaluator), tuned_(std::move(tuned)), seconds_(seconds) {}

  [[nodiscard]] bool allows(const Config& config, const Shape& shape) const {
    return broken_limit(workload_.plan(config, shape), shape, device_).empty();
  }

  Finding check(const Config& config, const Shape& shape) {
    const auto [entry, added] = findings_.emplace(std::pair(config, shape), Finding::unknown);
    if (!added) return entry->second;
    if (watch_.seconds() > seconds_ || without_reference_.contains(shape)) return Finding::unknown;
    try {
      entry->second = evaluator_.evaluate({config, 0, true, 0, shape}).ok() ? Finding::right : Finding::wrong;
    } catch (const Error&) {
      without_reference_.insert(shape);
    }
    return entry->second;
  }

  /// Narrows the plan to what checks support. `known` are shapes at which it has passed.
  Reach narrow(Plan& plan, double seconds, const std::vector<Shape>& known = {}) {
    Reach reach = find_reach(tuned_, known, seconds,
                             {[&](const Shape& shape) { return allows(plan.config, shape); },
                              [&](const Shape& shape) { return check(plan.config, shape); }});
    if (!reach.condition.empty()) plan.conditions.push_back(reach.condition);
    return reach;
  }

  std::optional<Fallback> fallback_for(const Shape& gap, const std::vector<Candidate>& others, const Config& usual) {
    size_t auditions = 0;
    for (const auto& [config, seconds] : others) {
      if ((auditions >= most_auditions && config != usual) || !allows(config, gap)) continue;
      ++auditions;
      const auto is_right = [&, &config = config](const Shape& shape) {
        return check(config, shape) == Finding::right;
      };
      if (!is_right(gap)) continue;
      std::vector<Shape> passed = workload_.awkward_shapes(config, tuned_);
      if (!std::all_of(passed.begin(), passed.end(), is_right)) continue;
      passed.push_back(gap);
      Fallback fallback{evaluator_.inspected_plan(config), seconds};
      fallback.checked_sizes = narrow(fallback.plan, seconds, passed).checked;
      return fallback;
    }
    return std::nullopt;
  }

 private:
  const Workload& workload_;
  const DeviceInfo& device_;
  DeviceEvaluator& evaluator_;
  Shape tuned_;
  double seconds_;
  Stopwatch watch_;
  std::map<std::pair<Config, Shape>, Finding> findings_;
  std::set<Shape> without_reference_;
};

}  // namespace

void check_other_sizes(Result& result, const std::vector<Candidate>& others, const Workload& workload,
                       const DeviceInfo& device, DeviceEvaluator& evaluator, double seconds) {
  SizeChecks checks(workload, device, evaluator, result.question.shape, seconds);
  const Reach reach = checks.narrow(result.plan, result.time.median, result.checked_sizes);
  result.checked_sizes = reach.checked;
  if (reach.condition.empty()) return;

  std::vector<Fallback>& fallbacks = result.fallbacks;
  for (const Shape& gap : reach.gaps) {
    const auto serves = [&](const Fallback& fallback) { return broken_rule(fallback.plan, gap).empty(); };
    if (fallbacks.size() == most_fallbacks || std::any_of(fallbacks.begin(), fallbacks.end(), serves)) continue;
    if (auto fallback = checks.fallback_for(gap, others, result.default_plan.config)) fallbacks.push_back(*fallback);
  }
  std::sort(fallbacks.begin(), fallbacks.end(),
            [](const Fallback& a, const Fallback& b) { return a.seconds < b.seconds; });
  // The default is what a lookup falls to last.
  if (result.default_seconds > 0) checks.narrow(result.default_plan, result.default_seconds);
}

}  // namespace hnstune
