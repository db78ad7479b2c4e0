// hnstune verify: check and time the stored winners again.
#include "cli/commands.hpp"
#include "cli/present.hpp"

namespace hnstune::cli {
namespace {

struct VerifyOptions {
  Selection selection;
  double tolerance = 0.25;
  double timeout = Deadlines{}.run.count();
};

struct Verdict {
  std::string status, detail;
  double seconds = 0;
};

Verdict examine_again(RemoteDevice& device, const Database& database, const Workload& workload, Result result,
                      double tolerance) {
  const Config& config = result.plan.config;
  DeviceEvaluator evaluator(device, workload, result.question.shape, result.question.scenario, microseconds_now());
  Trial trial = evaluator.time_in_rounds(config, 3);
  const auto is_slow = [&] { return trial.ok() && trial.seconds() > (1 + tolerance) * result.time.median; };
  if (is_slow()) trial = evaluator.time_in_rounds(config, 9);  // A passing stall should not wake anyone.
  if (trial.ok()) trial = evaluator.confirm(config).value_or(trial);
  if (trial.ok()) {
    return {is_slow() ? "slow" : "ok",
            fmt::format("{:.0f}% of the stored rate", 100 * result.time.median / trial.seconds()), trial.seconds()};
  }
  Verdict verdict{"wrong", fmt::format("{}: {}", to_string(trial.outcome), first_line(trial.cause))};
  // Other failures may be the device's state today; a wrong answer is the winner's.
  if (trial.outcome != Outcome::wrong) return verdict;
  try {
    database.add_trial(database.start_run(device.instance()), result.question, trial);
    database.revoke(result);
    verdict.detail += "; it is withdrawn";
  } catch (const Error& error) {
    warn(error.what());
  }
  return verdict;
}

void run_verify(Context& context, const VerifyOptions& options) {
  const Selection& selection = options.selection;
  const std::vector<std::string> names = selection.names();
  const auto given = selection.spec.empty() ? nullptr : load_spec(selection.spec, false);
  const std::vector<Instance> devices = open_devices(context, selection.device);
  const Database database = context.read_db();
  Json rows = Json::array();
  for (const Instance& instance : devices) {
    const Descriptor turn = take_turn(instance);
    RemoteDevice device(instance, with_timeout(options.timeout), database, warn);
    for (const Entry& entry : database.entries({instance.info.model(), ""})) {
      if (!selection.matches(entry.question, names)) continue;
      const Result result = entry.result();
      const auto workload =
          given && given->traits().name == entry.question.kernel ? given : current_kernel(result).workload;
      Question now = entry.question;
      now.driver = instance.info.driver;
      if (workload) now.hash = workload->traits().hash;
      Verdict verdict;
      if (now.id() != entry.question.id()) {
        // Tuned again since; an edited kernel may have other sizes now.
        const auto is_current = [&](const Entry& e) {
          return e.question.hash == now.hash && e.question.driver == now.driver;
        };
        const std::vector<Entry> same_kernel = database.entries({now.model, now.kernel});
        if (database.result(now) ||
            (now.hash != entry.question.hash && std::any_of(same_kernel.begin(), same_kernel.end(), is_current)))
          continue;
        verdict = {"stale", now.driver != entry.question.driver ? "it was tuned with driver " + entry.question.driver
                                                                : "the kernel has changed"};
      } else if (!workload) {
        verdict = {"stale", fmt::format("its spec {} cannot be read; give --spec", result.spec)};
      } else {
        verdict = result.revoked ? Verdict{"wrong", "it was withdrawn earlier"}
                                 : examine_again(device, database, *workload, result, options.tolerance);
      }
      rows.push_back({{"kernel", now.kernel},
                      {"device", instance.info.title()},
                      {"scenario", now.scenario},
                      {"size", now.shape},
                      {"config", result.plan.config},
                      {"status", verdict.status},
                      {"detail", verdict.detail},
                      {"seconds", verdict.seconds > 0 ? Json(verdict.seconds) : Json()},
                      {"stored_seconds", result.time.median},
                      {"weak_check", result.weak_check}});
      if (!context.json) {
        print(fmt::format("{:<6} {} on {}: {}{}\n", verdict.status, heading(now), instance.info.title(), verdict.detail,
                          result.weak_check ? " (weaker check)" : ""));
      }
    }
  }
  if (context.json) print_json({{"results", rows}});
  if (rows.empty()) fail(Status::no_result, "No winner is stored for this device; run 'hnstune tune'.");
  if (const auto bad = std::count_if(rows.begin(), rows.end(), [](const Json& row) { return row["status"] != "ok"; });
      bad > 0) {
    fail(Status::failed,
         "{} of {} winners are wrong, slow or stale; run 'hnstune tune', with --force for the slow ones.", bad,
         rows.size());
  }
}

}  // namespace

void add_verify(CLI::App& app, Context& context) {
  const auto [command, options] =
      add_command(app, context, "verify", "Check and time the stored winners again", run_verify);
  add_selection(*command, options->selection);
  command->add_option("--tolerance", options->tolerance, "How much longer a run may take before it is slow")
      ->check(above_zero())
      ->capture_default_str();
  add_timeout_option(*command, options->timeout);
}

}  // namespace hnstune::cli
