#include "api/other_sizes.hpp"

#include "core/text.hpp"

namespace hnstune {
namespace {

constexpr size_t most_fallbacks = 2;
/// At each size that the winner cannot serve, this many of the fastest others are checked, and then the default.
constexpr size_t most_auditions = 4;

class SizeChecks {
 public:
  SizeChecks(const Workload& workload, const DeviceInfo& device, DeviceEvaluator& evaluator, Shape tuned,
             double seconds, SizeFindings& findings)
      : workload_(workload),
        device_(device),
        evaluator_(evaluator),
        tuned_(std::move(tuned)),
        seconds_(seconds),
        findings_(findings) {}

  [[nodiscard]] bool allows(const Config& config, const Shape& shape) const {
    return broken_limit(workload_.plan(config, shape), shape, device_).empty();
  }

  Finding check(const Config& config, const Shape& shape) {
    const auto entry = findings_.checks.emplace(std::pair(config, shape), Finding::unknown).first;
    if (entry->second != Finding::unknown) return entry->second;
    cut_short = watch_.seconds() > seconds_;
    if (cut_short || without_reference_.contains(shape)) return Finding::unknown;
    try {
      const Trial trial = evaluator_.evaluate({config, 0, true, 0, shape});
      entry->second = trial.ok() ? Finding::right : Finding::wrong;
      if (!trial.ok()) first_faults.emplace(config, fmt::format("{} ({})", to_string(shape), first_line(trial.cause)));
    } catch (const Error&) {
      without_reference_.insert(shape);
    }
    return entry->second;
  }

  /// Narrows the plan to what checks support. `known` are shapes at which it has passed.
  Reach narrow(Plan& plan, double seconds, const std::vector<Shape>& known = {}) {
    SizeJudge judge{[&](const Shape& shape) { return allows(plan.config, shape); },
                    [&](const Shape& shape) { return check(plan.config, shape); }};
    judge.bytes = [&](const Shape& shape) { return memory_bytes(workload_.plan(plan.config, shape), shape); };
    for (const auto& [tried, finding] : findings_.checks) {
      if (tried.first == plan.config && finding == Finding::wrong) judge.faults.push_back(tried.second);
    }
    Reach reach =
        find_reach(tuned_, known, seconds, judge, findings_.anchors.emplace(plan.config, tuned_).first->second);
    for (const std::string& place : bar_unchecked_steps(plan, workload_.plan(plan.config, tuned_), reach.checked))
      first_barred.emplace(plan.config, place);
    if (!reach.condition.empty() && std::count(plan.conditions.begin(), plan.conditions.end(), reach.condition) == 0)
      plan.conditions.push_back(reach.condition);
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

  bool cut_short = false;
  std::map<Config, std::string> first_faults;  ///< a size and its cause
  std::map<Config, std::string> first_barred;  ///< the place of a step

 private:
  const Workload& workload_;
  const DeviceInfo& device_;
  DeviceEvaluator& evaluator_;
  Shape tuned_;
  double seconds_;
  Stopwatch watch_;
  SizeFindings& findings_;
  std::set<Shape> without_reference_;
};

}  // namespace

void check_other_sizes(Result& result, const std::vector<Candidate>& others, const Workload& workload,
                       const RemoteDevice& device, DeviceEvaluator& evaluator, double seconds, SizeFindings& findings) {
  SizeChecks checks(workload, device.info(), evaluator, result.question.shape, seconds, findings);
  const Reach reach = checks.narrow(result.plan, result.time.median, result.checked_sizes);
  result.checked_sizes = reach.checked;
  if (const auto barred = checks.first_barred.find(result.plan.config); barred != checks.first_barred.end()) {
    device.control().inform(
        fmt::format("{}: no check took this step, so the winner is not offered at sizes that do; "
                    "add such a size to CheckSizes.",
                    barred->second));
  } else if (reach.condition.empty()) {
    return;
  }
  if (const auto fault = checks.first_faults.find(result.plan.config); fault != checks.first_faults.end()) {
    device.control().inform(fmt::format("The winner of {} for {} fails at {}, so it is offered only where {}.",
                                        result.question.kernel, to_string(result.question.shape), fault->second,
                                        reach.condition));
  }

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
  result.sizes_cut_after = checks.cut_short ? seconds : 0;
  if (checks.cut_short) {
    device.control().warn(
        fmt::format("Time ran out while {} was checked at other sizes, so lookups may find nothing for some. "
                    "A tuning with a larger budget goes on with that.",
                    result.question.kernel));
  }
}

}  // namespace hnstune
