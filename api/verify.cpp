#include "api/verify.hpp"

#include "api/device_evaluator.hpp"
#include "api/devices.hpp"
#include "api/disproof.hpp"
#include "core/text.hpp"
#include "kernels/pairs/pairs.hpp"
#include "tuner/search/policy.hpp"

namespace hnstune {
namespace {

/// A winner that looks slow gets more, since a passing stall should not wake anyone.
constexpr int first_rounds = 3, further_rounds = 9;

Verification examine_again(RemoteDevice& device, const Database& database, const Workload& workload,
                           const Result& result, double tolerance) {
  const Config& config = result.plan.config;
  const Shape& shape = result.question.shape;
  DeviceEvaluator evaluator(device, workload, shape, result.question.scenario, microseconds_now());
  Trial trial = evaluator.time_in_rounds(config, first_rounds);
  const bool other_clock = trial.ok() && trial.clock != result.clock;
  const auto is_slow = [&] {
    return trial.ok() && !other_clock && trial.seconds() > (1 + tolerance) * result.time.median;
  };
  if (is_slow()) trial = evaluator.time_in_rounds(config, further_rounds);
  if (trial.ok()) {
    std::vector<Shape> shapes = workload.awkward_shapes(config, shape);
    shapes.push_back(shape);
    if (Trial fresh = confirm(evaluator, config, shapes); !fresh.ok()) trial = std::move(fresh);
  }
  if (trial.ok() && other_clock)
    return {"ok", "right, but timed by another clock today, so the rates do not compare", trial.seconds()};
  if (trial.ok()) {
    return {is_slow() ? "slow" : "ok",
            fmt::format("{:.0f}% of the stored rate", 100 * result.time.median / trial.seconds()), trial.seconds()};
  }
  Verification found{"wrong", fmt::format("{}: {}", to_string(trial.outcome), first_line(trial.cause))};
  // Other failures may be the device's state today; a wrong answer is the winner's.
  if (trial.outcome != Outcome::wrong) return found;
  try {
    database.add_trial(database.start_run(device.instance()), result.question, trial);
    withdraw(database, result.question, {config});
    found.detail += "; it is withdrawn";
  } catch (const Error& error) {
    device.control().warn(error.what());
  }
  return found;
}

/// An edited kernel may have other sizes now.
bool was_tuned_again(const Database& database, const Question& then, const Question& now) {
  const std::vector<Entry> entries = database.entries({now.model, now.kernel});
  return std::any_of(entries.begin(), entries.end(), [&](const Entry& entry) {
    const Question& other = entry.question;
    return other.id() == now.id() ||
           (now.hash != then.hash && other.version() == now.version() && other.driver == now.driver);
  });
}

}  // namespace

void verify(const Instance& instance, const Database& database, const VerifyOptions& options, const Control& control,
            const std::function<void(const Result& stored, const Verification&)>& report) {
  const RowFilter filter(options.selection, control);
  const os::HostLock turn = take_turn(instance, control);
  RemoteDevice device(instance, options.timeout, database, control);
  for (const Entry& entry : database.entries({instance.info.model(), ""})) {
    const Question& then = entry.question;
    const Result result = entry.result();
    if (!filter.admits(then, result)) continue;
    const auto workload = filter.kernel_of(then, result).workload;
    Question now = then;
    now.driver = instance.info.driver;
    if (workload) now = question_for(instance.info, *workload, then.shape, then.scenario);
    if (then.setup.empty()) now.setup.clear();
    if (now.id() != then.id()) {
      if (!was_tuned_again(database, then, now))
        report(result, {"stale", now.driver != then.driver ? "it was tuned with driver " + then.driver
                                                           : "the kernel has changed"});
    } else if (!workload) {
      report(result, {"stale", fmt::format("its spec {} cannot be read; give --spec", result.spec)});
    } else if (const std::string unit = special_unit_of(result.plan); !unit.empty() && !instance.info.has(unit)) {
      report(result, {"stale", "the device no longer offers " + unit});
    } else if (workload->traits().needs_judge && !control.judge) {
      report(result, {"stale", "only the program that answers for its Checker can check it"});
    } else if (database.result(then).value_or(result).revoked) {  // perhaps along with its resident winner
      report(result, {"wrong", "it was withdrawn earlier"});
    } else {
      report(result, examine_again(device, database, *on_device(workload, instance.info), result, options.tolerance));
    }
  }
}

}  // namespace hnstune
