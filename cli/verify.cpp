// hnstune verify: check and time the stored winners again.
#include "api/verify.hpp"

#include "cli/commands.hpp"

namespace hnstune::cli {
namespace {

void run_verify(Context& context, const VerifyOptions& options) {
  const std::vector<Instance> devices = open_devices(context, options.selection.device);
  const Database database = context.read_db();
  Json rows = Json::array();
  for (const Instance& device : devices) {
    verify(device, database, options, context.control, [&](const Result& result, const Verification& found) {
      const Question& question = result.question;
      rows.push_back({{"kernel", question.kernel},
                      {"device", device.info.title()},
                      {"scenario", question.scenario},
                      {"size", question.shape},
                      {"config", result.plan.config},
                      {"status", found.status},
                      {"detail", found.detail},
                      {"seconds", found.seconds > 0 ? Json(found.seconds) : Json()},
                      {"stored_seconds", result.time.median},
                      {"weak_check", result.weak_check}});
      if (context.json) return;
      print(fmt::format("{:<6} {} on {}: {}{}\n", found.status, heading(question), device.info.title(), found.detail,
                        result.weak_check ? " (weaker check)" : ""));
    });
  }
  if (context.json) print_json({{"results", rows}});
  if (rows.empty()) fail(Status::no_result, "No winner is stored for this device; run 'hnstune tune'.");
  if (const auto bad = std::count_if(rows.begin(), rows.end(), [](const Json& row) { return row["status"] != "ok"; });
      bad > 0) {
    fail(Status::failed,
         "Winners that are wrong, slow or stale: {} of {}. Run 'hnstune tune', with --force for the slow ones.", bad,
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
