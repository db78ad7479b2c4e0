// hnstune best: the stored winners, and how well each matches the question.
#include "cli/commands.hpp"
#include "cli/present.hpp"

namespace hnstune::cli {
namespace {

/// The kernels asked for; or else those of the device's own winners; or else any that has a winner.
std::vector<KernelRef> kernels_to_look_up(const Selection& selection, const Database& database, const Catalog& own,
                                          const DeviceInfo& device) {
  std::vector<KernelRef> kernels;
  if (!selection.spec.empty()) kernels.emplace_back(load_spec(selection.spec));
  const bool open_question = selection.kernels.empty() && kernels.empty();
  const std::vector<const Entry*> entries = own.entries_of(device.model());
  const bool asks_others = open_question && entries.empty();
  const Catalog others = asks_others ? load_catalog(database) : Catalog();
  const Catalog& catalog = asks_others ? others : own;
  for (const std::string& name : open_question ? catalog.kernels() : selection.kernels) {
    if (!selection.spec.empty() && name == kernels[0].name) continue;
    const KernelRef by_name(name);
    const size_t before = kernels.size();
    for (const Entry* entry : catalog.latest_entries(device.model(), by_name.name)) {
      if (!entry->question.hash.starts_with(by_name.hash_start)) continue;
      const KernelRef now = current_kernel(entry->result(), warn);
      // An unchanged spec speaks for its own setup alone, but the name for all.
      const bool has_kin = !entry->question.setup.empty() && now.is_current(entry->question, catalog, device);
      kernels.push_back(has_kin ? by_name : now);
      kernels.back().hash_start = entry->question.hash;
    }
    if (kernels.size() == before) kernels.push_back(by_name);
  }
  return kernels;
}

/// The device's winners of earlier states of the kernel.
std::vector<Result> stale_results(const KernelRef& kernel, const Catalog& own, const DeviceInfo& device) {
  const std::set<std::string> current =
      kernel.workload || kernel.broken ? kernel.hashes(own, device) : own.current_hashes(device.model(), kernel.name);
  std::vector<Result> stale;
  for (const Entry* entry : own.entries_of(device.model(), kernel.name)) {
    if (current.contains(entry->question.hash) && kernel.admits_setup(entry->question)) continue;
    Result result = entry->result();
    if (!kernel.workload || !is_namesake(result, *kernel.workload)) stale.push_back(std::move(result));
  }
  return stale;
}

std::string match_text(const Answer& answer) {
  const Question& stored = answer.result.question;
  switch (answer.match) {
    case Match::nearest_size: return fmt::format("nearest_size, for {}", to_string(answer.shape));
    case Match::other_driver:
      return fmt::format("other_driver: stale, since it was tuned with driver {}", stored.driver);
    case Match::similar_device: return fmt::format("similar_device: tuned on {}", answer.tuned_on);
    case Match::only_default: return "default: unchecked, since no current winner is offered at this size";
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
  bool has_winner = false;
  for (const DeviceInfo& device : stored_devices(database, selection.device, context.control)) {
    const Catalog own({device}, database.entries({device.model(), ""}));
    for (const KernelRef& kernel : kernels_to_look_up(selection, database, own, device)) {
      // Other devices' winners are read only when the device's own do not answer.
      std::vector<Answer> answers = look_up_all(own, device, kernel, shape, scenario);
      const auto only_default = [&] { return answers.empty() || answers[0].match == Match::only_default; };
      if (only_default()) answers = look_up_all(load_catalog(database, kernel.name), device, kernel, shape, scenario);
      if (only_default() && !(selection.kernels.empty() && selection.spec.empty())) context.status = Status::no_result;
      for (const Answer& answer : answers) {
        has_winner = has_winner || answer.match != Match::only_default;
        if (context.json) {
          results.push_back(answer_json(answer, device));
          continue;
        }
        Facts facts = result_facts(answer.result);
        facts.insert(facts.begin(), {"match", match_text(answer)});
        text += fmt::format("{} on {}\n{}\n", heading(answer.result.question), device.title(), facts_text(facts));
      }
      for (const Result& result : stale_results(kernel, own, device)) {
        stale.push_back(result_json(result, device.title(), result.question.shape));
        text += fmt::format("{} on {}: stale, since the kernel has changed ({})\n", heading(result.question),
                            device.title(), to_string(result.plan.config));
      }
    }
  }
  context.json ? print_json({{"results", std::move(results)}, {"stale", std::move(stale)}}) : print(text);
  if (context.status != Status::done || !has_winner)
    fail(Status::no_result,
         "No current winner is stored that is known to be right at this size; run 'hnstune tune' for it.");
}

}  // namespace

void add_best(CLI::App& app, Context& context) {
  const auto [command, selection] =
      add_command(app, context, "best", "The stored winners, and how well they match", run_best);
  add_selection(*command, *selection);
}

}  // namespace hnstune::cli
