#include "cli/report/comparison.hpp"

#include <fmt/format.h>

#include "cli/report/html.hpp"
#include "cli/summary.hpp"
#include "core/text.hpp"
#include "probe/ceilings.hpp"

namespace hnstune::cli {
namespace {

/// One row for each name, and one column for each device that has a cell.
class Comparison {
 public:
  explicit Comparison(const std::vector<DeviceReport>& reports) : reports_(reports) {}

  void add(const std::string& name, const DeviceReport& report, const std::string& cell) {
    auto row = std::ranges::find(rows_, html(name), [](const Cells& cells) { return cells[0]; });
    if (row == rows_.end()) (row = rows_.emplace(rows_.end(), reports_.size() + 1))->front() = html(name);
    std::string& own = row->at(&report - reports_.data() + 1);
    own += (own.empty() ? "" : "<br>") + cell;
  }

  [[nodiscard]] std::string table(const std::string& title) const {
    std::vector<Column> columns{{title}};
    for (const DeviceReport& report : reports_) columns.push_back({report.device.title(), Column::Kind::folding});
    return table_html(columns, rows_);
  }

 private:
  const std::vector<DeviceReport>& reports_;
  std::vector<Cells> rows_;
};

std::string winners_table(const std::vector<DeviceReport>& reports) {
  Comparison winners(reports);
  for (const DeviceReport& report : reports) {
    for (const Searched& searched : report.searches) {
      if (!searched.is_current()) continue;
      const Question& question = searched.question;
      winners.add(question.kernel + (question.scenario == Scenario::roundtrip ? ", round trip" : ""), report,
                  fmt::format(R"({} <span class="note">{}</span>)", html(headline_rate(*searched.result)),
                              html(to_string(question.shape))));
    }
  }
  return winners.table("Kernel");
}

std::string ceilings_table(const std::vector<DeviceReport>& reports) {
  Comparison ceilings(reports);
  for (const DeviceReport& report : reports) {
    const Measured measured = report.measured.value_or(Measured{});
    const auto add = [&](const std::string& name, double rate, const char* unit) {
      if (rate > 0) ceilings.add(name, report, html(with_prefix(rate) + unit));
    };
    add("memory reads", highest(measured.bandwidth).second, "B/s");
    add("local memory", measured.local_bandwidth, "B/s");
    add("images", measured.image_bandwidth, "B/s");
    for (const auto& [type, rate] : measured.peaks) add(type, rate, "op/s");
    for (const auto& [type, rate] : measured.matrix_peaks) add("matrix " + type, rate, "op/s");
    add("popcounts", measured.popcount_bits, "bit/s");
    for (const auto& [unit, rate] : measured.units) add(unit, rate, "bit/s");
  }
  return ceilings.table("Ceiling");
}

/// What the winner of `home` loses on the device of `away`; empty unless it is among the trials there.
std::string loss_of(const Searched& home, const Searched& away) {
  if (!home.is_current() || !away.is_current() || home.question.hash != away.question.hash ||
      home.question.kernel != away.question.kernel || home.question.scenario != away.question.scenario)
    return "";
  const auto tried = away.winners_of_others.find(home.result->plan.config);
  if (tried == away.winners_of_others.end()) return "";
  const Trial& trial = tried->second;
  if (!trial.ok()) return to_string(trial.outcome);
  const double loss = trial.config == away.result->plan.config ? 0 : 1 - away.result->time.median / trial.seconds();
  return fmt::format("{:.0f}%", 100 * std::max(loss, 0.0));
}

std::string portability_table(const std::vector<DeviceReport>& reports) {
  std::vector<Cells> rows;
  for (const DeviceReport& home : reports) {
    for (const DeviceReport& away : reports) {
      for (size_t i = 0; &home != &away && i < home.searches.size(); ++i) {
        for (const Searched& there : away.searches) {
          const Searched& won = home.searches[i];
          // Among several sizes, only the same ones are compared.
          const bool has_twin = std::ranges::any_of(away.searches, [&](const Searched& other) {
            return other.question.kernel == won.question.kernel && other.question.shape == won.question.shape;
          });
          if (const std::string loss = loss_of(won, there);
              !loss.empty() && (!has_twin || there.question.shape == won.question.shape))
            rows.push_back({html(heading(there.question)), html(home.device.title()), html(away.device.title()), loss});
        }
      }
    }
  }
  using enum Column::Kind;
  return table_html({{"Kernel", folding}, {"Winner of", folding}, {"Timed on", folding}, {"Loses", number}}, rows);
}

}  // namespace

std::string side_by_side(const std::vector<DeviceReport>& reports) {
  if (reports.size() < 2) return "";
  std::string cards;
  for (const std::string& part :
       {figure("Winners", winners_table(reports)), figure("Ceilings", ceilings_table(reports)),
        figure("One device's winner on another", portability_table(reports))})
    cards += part.empty() ? "" : R"(<div class="card">)" + part + "</div>\n";
  return cards;
}

}  // namespace hnstune::cli
