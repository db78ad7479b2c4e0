#include "cli/sweep.hpp"

#include "cli/present.hpp"
#include "cli/summary.hpp"
#include "cli/table.hpp"
#include "core/text.hpp"

namespace hnstune::cli {
namespace {

std::string time_cell(double seconds) { return seconds > 0 ? duration_text(seconds) : ""; }

Cells sweep_row(const SweepPoint& point) {
  Cells row{to_string(point.size)};
  if (!point.results.empty() && point.results[0].time.median > 0) {
    const Result& first = point.results[0];
    row.insert(row.end(),
               {time_cell(first.time.median), first.work.counts_only_runs() ? "" : headline_rate(first),
                first.work.bytes > 0 ? byte_rate(first.bytes_per_second()) : "", share_text(first),
                ceiling_word(first.ceiling), time_cell(point.results.size() > 1 ? point.results[1].time.median : 0),
                time_cell(point.host_seconds)});
  }
  row.resize(8);
  row.emplace_back(point.failure.empty() ? "right" : "failed");
  return row;
}

std::string settings_text(const std::vector<Result>& results) {
  std::string text;
  for (size_t i = 0; i < results.size(); ++i) {
    if (i == 0 || results[i].plan.config != results[i - 1].plan.config)
      text += fmt::format("Settings from {} on: {}\n", to_string(results[i].question.shape),
                          to_string(results[i].plan.config));
  }
  return text;
}

std::string crossing_text(const Sweep& sweep, Scenario scenario) {
  const auto is_compared = [&](const SweepPoint& point) {
    return point.seconds(scenario) > 0 && point.host_seconds > 0;
  };
  const auto first = std::ranges::find_if(sweep.points, is_compared);
  if (first == sweep.points.end()) return "";
  const auto from = sweep.overtakes(scenario);
  return fmt::format("{}, the device {}.\n",
                     scenario == Scenario::resident ? "With its data resident" : "Counting transfers",
                     !from                  ? "does not overtake the host in this range"
                     : *from == first->size ? "is faster than the host at every size"
                                            : "overtakes the host at " + to_string(*from));
}

}  // namespace

std::string sweep_text(const Sweep& sweep, const std::string& kernel, const DeviceInfo& device) {
  using enum Column::Kind;
  std::vector<Cells> rows;
  std::vector<Result> results;
  for (const SweepPoint& point : sweep.points) {
    rows.push_back(sweep_row(point));
    if (!point.results.empty()) results.push_back(point.results[0]);
  }
  std::string out = fmt::format("{} on {}\n", kernel, device.title()) + table_text({{"Size", folding},
                                                                                    {"Time", number},
                                                                                    {"Rate", number},
                                                                                    {"Bandwidth", number},
                                                                                    {"Share", number},
                                                                                    {"of ceiling"},
                                                                                    {"Round trip", number},
                                                                                    {"Host", number},
                                                                                    {"Check"}},
                                                                                   rows);
  out += legend_text(results) + settings_text(results);
  const std::string crossings = crossing_text(sweep, Scenario::resident) + crossing_text(sweep, Scenario::roundtrip);
  if (!crossings.empty()) return out + fmt::format("The host is {}.\n{}", sweep.host, crossings);
  return sweep.host.empty()
             ? out + "To compare a spec with the host, sweep it on a GPU beside which there is a CPU device.\n"
             : out;
}

Json sweep_json(const Sweep& sweep, const std::string& kernel, const DeviceInfo& device) {
  const auto or_null = [](double seconds) { return seconds > 0 ? Json(seconds) : Json(); };
  Json out{{"kernel", kernel}, {"device", device.title()}, {"host", sweep.host}};
  for (const SweepPoint& point : sweep.points) {
    out["sizes"].push_back({{"size", point.size},
                            {"tuned", point.is_tuned},
                            {"resident", or_null(point.seconds(Scenario::resident))},
                            {"roundtrip", or_null(point.seconds(Scenario::roundtrip))},
                            {"host", or_null(point.host_seconds)},
                            {"failure", point.failure}});
  }
  for (const Scenario scenario : {Scenario::resident, Scenario::roundtrip}) {
    const auto from = sweep.overtakes(scenario);
    out["overtakes"][to_string(scenario)] = from ? Json(*from) : Json();
  }
  return out;
}

}  // namespace hnstune::cli
