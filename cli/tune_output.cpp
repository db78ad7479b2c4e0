#include "cli/tune_output.hpp"

#include "cli/family.hpp"
#include "cli/present.hpp"
#include "cli/summary.hpp"
#include "cli/table.hpp"
#include "core/text.hpp"

namespace hnstune::cli {
namespace {

std::vector<std::string> caveat_labels(const Result& result) {
  std::vector<std::string> labels;
  for (const Caveat& caveat : caveats_of(result)) labels.push_back(caveat.label);
  return labels;
}

std::string line_for(const Tuned& tuned, const Result& result) {
  return fmt::format("  {}: {} a run; {}\n", heading(tuned.question), duration_text(result.time.median),
                     tuned.was_stored ? "stored, and still current" : "trials: " + outcome_counts(result.trials));
}

std::string details_for(const Result& result) {
  const Facts worth = worth_facts(result);
  return facts_text(result_facts(result)) +
         (worth.empty()
              ? ""
              : "  Each value's rate, as a share of the winner's (~: not raced against it, so perhaps too low):\n" +
                    facts_text(worth));
}

}  // namespace

void TuneOutput::add(const Tuned& tuned, const DeviceInfo& device) {
  const bool is_new_device = answers_.empty() || answers_.back().first.question.model != tuned.question.model;
  answers_.emplace_back(tuned, device.title());
  if (!json_ && is_new_device) print(fmt::format("On {}:\n", device.title()));
  if (!tuned.result) return complain(tuned.failure);
  if (!json_) print(line_for(tuned, *tuned.result) + (details_ ? details_for(*tuned.result) : ""));
}

void TuneOutput::add_family(const std::vector<Result>& family, const DeviceInfo& device) {
  json_ ? families_.push_back(family_json(family, device))
        : print(details_ ? family_text(family, device) : family_line(family));
}

std::string TuneOutput::table() const {
  using enum Column::Kind;
  const bool several_devices = answers_.front().first.question.model != answers_.back().first.question.model;
  std::vector<Cells> rows;
  std::vector<Result> results;
  for (const auto& [tuned, device] : answers_) {
    const Question& question = tuned.question;
    // It follows its resident result.
    Cells& row =
        rows.emplace_back(question.scenario == Scenario::roundtrip
                              ? Cells{"", "  round trip", ""}
                              : Cells{several_devices ? device : "", question.kernel, to_string(question.shape)});
    if (!tuned.result) {
      row.insert(row.end(), {"none", "", "", "", "", "failed"});
      continue;
    }
    const Result& result = results.emplace_back(*tuned.result);
    row.insert(row.end(), {winner_text(result), headline_rate(result), speedup_text(result), share_text(result),
                           ceiling_word(result.ceiling), fmt::format("{}", fmt::join(caveat_labels(result), ", "))});
  }
  const std::string out = table_text({{"Device", folding},
                                      {"Kernel"},
                                      {"Size", folding},
                                      {"Winner", folding},
                                      {"Rate", number},
                                      {"Speed-up", number},
                                      {"Share", number},
                                      {"of ceiling"},
                                      {"Warning", folding}},
                                     rows);
  return out + legend_text(results);
}

void TuneOutput::finish() const {
  if (!json_) return print(answers_.empty() ? "" : "\n" + table());
  Json results = Json::array();
  for (const auto& [tuned, device] : answers_) {
    if (!tuned.result) continue;
    results.emplace_back(result_json(*tuned.result, device, tuned.question.shape))
        .update({{"reused", tuned.was_stored}, {"warnings", caveat_labels(*tuned.result)}});
  }
  print_json({{"results", results}, {"families", families_}});
}

}  // namespace hnstune::cli
