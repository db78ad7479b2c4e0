// hnstune best: the stored winners, and how well each matches the question.
#include "cli/commands.hpp"
#include "cli/present.hpp"

namespace hnstune::cli {
namespace {

/// The kernels asked for; or else those of the device's own winners; or else any that has a winner.
std::vector<KernelRef> kernels_to_look_up(const Selection& selection, const Database& database,
                                          const DeviceInfo& device) {
  std::vector<KernelRef> kernels;
  if (!selection.spec.empty()) kernels.emplace_back(load_spec(selection.spec, false));
  std::vector<Entry> entries = database.entries({device.model(), ""});
  const bool open_question = selection.kernels.empty() && kernels.empty();
  if (open_question && entries.empty()) entries = database.entries({});
  std::map<std::string, const Entry*> latest;
  for (const Entry& entry : entries) {
    const Entry*& known = latest[entry.question.kernel];
    if (known == nullptr || known->finished < entry.finished) known = &entry;
  }
  std::vector<std::string> names = selection.kernels;
  for (const auto& entry : latest) {
    if (open_question) names.push_back(entry.first);
  }
  for (const std::string& name : names) {
    if (!selection.spec.empty() && name == kernels[0].name) continue;
    kernels.push_back(latest.contains(name) ? current_kernel(latest[name]->result()) : KernelRef(name));
  }
  return kernels;
}

std::string match_text(const Answer& answer) {
  const Question& stored = answer.result.question;
  switch (answer.match) {
    case Match::nearest_size: return fmt::format("nearest_size, for {}", to_string(answer.shape));
    case Match::other_driver:
      return fmt::format("other_driver: stale, since it was tuned with driver {}", stored.driver);
    case Match::similar_device: return fmt::format("similar_device: tuned on {}", answer.tuned_on);
    case Match::only_default: return "default: nothing current is stored, so run 'hnstune tune'";
    default: return "exact";
  }
}

void run_best(Context& context, const Selection& selection) {
  const Shape shape = parse_shape(selection.size);
  const auto scenario = selection.chosen_scenario();
  const Database database = context.read_db();
  Json results = Json::array();
  Json stale = Json::array();
  std::string text;
  for (const DeviceInfo& device : stored_devices(database, selection.device)) {
    const Catalog own({device}, database.entries({device.model(), ""}));
    for (const KernelRef& kernel : kernels_to_look_up(selection, database, device)) {
      // Other devices' winners are read only when the device's own do not answer.
      std::vector<Answer> answers = look_up_all(own, device, kernel, shape, scenario);
      const auto only_default = [&] { return answers.empty() || answers[0].match == Match::only_default; };
      if (only_default()) answers = look_up_all(load_catalog(database, kernel.name), device, kernel, shape, scenario);
      if (only_default() && !(selection.kernels.empty() && selection.spec.empty())) context.status = Status::no_result;
      for (const Answer& answer : answers) {
        results.push_back(answer_json(answer, device));
        Facts facts = result_facts(answer.result);
        facts.insert(facts.begin(), {"match", match_text(answer)});
        text += fmt::format("{} on {}\n{}\n", heading(answer.result.question), device.title(), facts_text(facts));
      }
      for (const Entry* entry : own.entries_of(device.model())) {
        if (entry->question.kernel != kernel.name || entry->question.hash == kernel.hash(own, device)) continue;
        stale.push_back(result_json(entry->result(), device.title(), entry->question.shape));
        text += fmt::format("{} on {}: stale, since the kernel has changed ({})\n", heading(entry->question),
                            device.title(), to_string(entry->result().plan.config));
      }
    }
  }
  context.json ? print_json({{"results", results}, {"stale", stale}}) : print(text);
  if (context.status != Status::done ||
      std::all_of(results.begin(), results.end(), [](const Json& r) { return r["match"] == "default"; })) {
    fail(Status::no_result, "No current winner is stored for this; run 'hnstune tune'.");
  }
}

}  // namespace

void add_best(CLI::App& app, Context& context) {
  const auto [command, selection] =
      add_command(app, context, "best", "The stored winners, and how well they match", run_best);
  add_selection(*command, *selection);
}

}  // namespace hnstune::cli
