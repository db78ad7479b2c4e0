// hnstune trials: every stored candidate.
#include "cli/commands.hpp"
#include "cli/present.hpp"
#include "core/json_list.hpp"
#include "core/text.hpp"

namespace hnstune::cli {
namespace {

struct TrialsOptions {
  Selection selection;
  std::string outcome;
};

/// What every trial of a question has in common.
Json question_keys(const Question& question, const DeviceInfo& device, bool stale) {
  Json keys{{"kernel", question.kernel},
            {"device", device.title()},
            {"driver", question.driver},
            {"hash", question.hash},
            {"size", question.shape},
            {"scenario", question.scenario},
            {"stale", stale}};
  if (!question.setup.empty()) keys["setup"] = question.setup;
  return keys;
}

Json trial_row(const Trial& trial, const Json& common) {
  Json row = trial;
  row.update(common);
  row["seconds"] = trial.ok() ? Json(trial.seconds()) : Json();
  return row;
}

std::string trial_lines(const Trial& trial) {
  std::string text = fmt::format("  {:<13} {:>9}  {}\n", to_string(trial.outcome),
                                 trial.ok() ? duration_text(trial.seconds()) : "", to_string(trial.config));
  for (const std::string_view line : split(trial.cause, "\n")) text += fmt::format("{:27}{}\n", "", line);
  return text;
}

void run_trials(Context& context, const TrialsOptions& options) {
  const Selection& selection = options.selection;
  const std::string outcome = options.outcome.empty() ? "" : to_string(parse_outcome(options.outcome));
  const RowFilter filter(selection, context.control);
  const Database database = context.read_db();
  JsonList rows(Json::object(), "trials", 2, [](std::string_view piece) { print(std::string(piece)); });
  bool found = false;
  for (const DeviceInfo& device : stored_devices(database, selection.device, context.control)) {
    const Catalog own({device}, database.entries({device.model(), ""}));
    for (const Question& question : database.questions({device.model(), ""})) {
      const auto result = database.result(question);
      if (!filter.admits(question, result)) continue;
      const KernelRef kernel = filter.kernel_of(question, result);
      const bool stale = question.driver != device.driver || (result && own.has_superseded(question)) ||
                         ((result || kernel.workload) && !kernel.is_current(question, own, device));
      const Json common = question_keys(question, device, stale);
      std::string title =
          fmt::format("{} on {}{}{}\n", heading(question), device.title(), stale ? " (stale)" : "",
                      result && result->weak_check ? " (weaker check: against the default's output)" : "");
      database.each_trial(question, [&](const Trial& trial) {
        if (!outcome.empty() && outcome != to_string(trial.outcome)) return;
        found = true;
        context.json ? rows.add(trial_row(trial, common)) : print(std::exchange(title, "") + trial_lines(trial));
      });
    }
  }
  if (context.json) rows.finish();
  if (!found) fail(Status::no_result, "No such trials are stored; run 'hnstune tune'.");
}

}  // namespace

void add_trials(CLI::App& app, Context& context) {
  const auto [command, options] =
      add_command(app, context, "trials", "Every stored candidate, with its outcome", run_trials);
  add_selection(*command, options->selection);
  command->add_option("--outcome", options->outcome, "Only trials that ended so, such as wrong");
}

}  // namespace hnstune::cli
