#include "cli/report/page.hpp"

#include <fmt/ranges.h>

#include <set>

#include "cli/measured.hpp"
#include "cli/report/charts.hpp"
#include "cli/report/comparison.hpp"
#include "cli/report/html.hpp"
#include "cli/report/roofline.hpp"
#include "cli/summary.hpp"
#include "core/text.hpp"
#include "probe/advice.hpp"

namespace hnstune::cli {
namespace {

constexpr size_t most_devices_shown = 16;

std::string badges(const Searched& searched) {
  std::string all = badge(searched.staleness);
  for (const Caveat& caveat : searched.result ? caveats_of(*searched.result) : std::vector<Caveat>{})
    all += badge(caveat.label);
  return all;
}

std::string gauge(const Result& result) {
  if (result.ceiling.empty()) return "";
  return fmt::format(R"(<span class="track gauge"><i class="best" style="width:{:.0f}%"></i></span> {} {})",
                     100 * std::min(result.ceiling_share, 1.0), html(share_text(result)),
                     html(ceiling_word(result.ceiling)));
}

std::string summary_table(const DeviceReport& report) {
  std::vector<Cells> rows;
  std::vector<Result> results;
  int marks = 0;
  for (const Searched& searched : report.searches) {
    const Question& question = searched.question;
    Cells& row = rows.emplace_back(Cells{
        is_on_roofline(searched) ? std::to_string(++marks) : "",
        fmt::format(R"(<a href="#q{}">{}</a>{})", question.id(), html(question.kernel),
                    question.scenario == Scenario::roundtrip ? R"( <span class="note">round&nbsp;trip</span>)" : ""),
        breakable_html(to_string(question.shape))});
    if (const auto& result = searched.result) {
      results.push_back(*result);
      row.insert(row.end(),
                 {html(winner_text(*result)), html(headline_rate(*result)), speedup_text(*result), gauge(*result)});
    }
    row.resize(7);
    row.push_back(badges(searched));
  }
  using enum Column::Kind;
  std::string table = table_html({{"#", number},
                                  {"Kernel"},
                                  {"Size"},
                                  {"Winner", folding},
                                  {"Rate", number},
                                  {"Speed-up", number},
                                  {"Share of ceiling", number},
                                  {"Warning"}},
                                 rows);
  for (const Caveat& entry : legend_for(results))
    table += fmt::format(R"(<p class="note"><b>{}</b> {}.</p>)", html(entry.label), html(entry.meaning));
  return table;
}

std::string summary_section(const DeviceReport& report) {
  if (report.searches.empty()) return "";
  const std::string plot = roofline(report);
  return fmt::format(R"(<h2>{}</h2><div class="card {}"><div>{}</div>{}</div>)"
                     "\n",
                     html(report.device.title()), plot.empty() ? "" : "summary", summary_table(report), plot);
}

std::string failures_html(const Searched& searched) {
  constexpr int64_t most_left_open = 6;
  constexpr size_t longest_cause = 1000;
  std::string items;
  for (const Trial& trial : searched.failures) {
    items += fmt::format("<li><b>{}</b> <code>{}</code><pre>{}</pre></li>", to_string(trial.outcome),
                         html(to_string(trial.config)), html(trial.cause.substr(0, longest_cause)));
  }
  if (searched.failure_count > std::ssize(searched.failures))
    items += "<li><code>hnstune trials</code> lists the rest.</li>";
  return items.empty()
             ? ""
             : fmt::format("<details{}><summary>{} failed</summary><ul>{}</ul></details>",
                           searched.failure_count <= most_left_open ? " open" : "", searched.failure_count, items);
}

/// The times of the default, the winner and the ceiling.
std::string times_chart(const Result& result) {
  const auto bar = [](const std::string& label, double seconds, const char* kind) {
    return Bar{label, seconds, duration_text(seconds), kind};
  };
  std::vector<Bar> bars;
  if (result.default_seconds > 0) bars.push_back(bar("default", result.default_seconds, ""));
  bars.push_back(
      {"winner", result.time.median, duration_text(result.time.median), "best", result.time.low, result.time.high});
  if (result.ceiling_share > 0) bars.push_back(bar("ceiling", result.time.median * result.ceiling_share, "limit"));
  return bars.size() < 2 ? "" : figure("The time of a run; shorter is better", bar_chart(bars, result.time.high));
}

std::string search_card(const Searched& searched) {
  std::string card = fmt::format(R"(<article class="card" id="q{}"><h3>{}{}</h3>)", searched.question.id(),
                                 html(heading(searched.question)), badges(searched));
  if (const auto& result = searched.result) {
    card +=
        fmt::format(R"(<div class="columns">{}<div>{}{}</div>{}</div>{})", facts_html(result_facts(*result)),
                    times_chart(*result), heat_map(searched), search_progress(searched), parameter_effects(*result));
  }
  return card + failures_html(searched) + "</article>\n";
}

std::string sizes_card(const DeviceReport& report) {
  std::map<std::tuple<std::string, std::string, Scenario>, std::vector<const Result*>> kernels;
  for (const Searched& searched : report.searches) {
    const Question& question = searched.question;
    if (searched.is_current())
      kernels[{question.kernel, question.hash, question.scenario}].push_back(&*searched.result);
  }
  std::string figures;
  for (const auto& [kernel, results] : kernels) figures += rate_against_size(results);
  return figures.empty() ? "" : R"(<div class="card columns">)" + figures + "</div>\n";
}

std::string results_section(const DeviceReport& report) {
  if (report.searches.empty()) return "";
  std::string section = fmt::format("<h2>Results on {}</h2>{}", html(report.device.title()), sizes_card(report));
  for (const Searched& searched : report.searches) section += search_card(searched);
  return section;
}

std::string device_section(const DeviceReport& report) {
  std::string figures = figure("What the driver reports", facts_html(device_facts(report.device)));
  if (const auto& measured = report.measured) {
    std::string items;
    for (const std::string& line : advice(report.device, *measured)) items += "<li>" + html(line) + "</li>";
    figures = fmt::format(R"(<div class="columns"><div>{}{}</div>{}</div><div class="columns">{}</div>)", figures,
                          figure("Advice", items.empty() ? "" : "<ul>" + items + "</ul>"),
                          figure("Measured ceilings; three runs in four came within the share in brackets",
                                 facts_html(measured_facts(report.device, *measured))),
                          memory_curves(*measured));
  }
  return fmt::format(R"(<h2 id="d{}">About {}</h2><div class="card">{}</div>)"
                     "\n",
                     report.device.model(), html(report.device.title()), figures);
}

}  // namespace

std::string report_page(const Database& database, const std::vector<DeviceInfo>& devices, const KernelOf& kernel_of) {
  std::vector<DeviceInfo> shown;
  std::vector<std::string> others;
  std::set<std::string> seen;
  for (const DeviceInfo& device : devices) {
    if (!seen.insert(device.model()).second) continue;
    shown.size() < most_devices_shown ? shown.push_back(device) : others.push_back(device.title());
  }
  const std::vector<DeviceReport> reports = gather_reports(database, shown, kernel_of);
  std::string links;
  std::string body;
  const auto add = [&](const char* id, const char* name, const std::string& contents) {
    if (contents.empty()) return;
    links += fmt::format(R"(<a href="#{}">{}</a>)", id, name);
    body += fmt::format("<section id=\"{}\">{}</section>\n", id, contents);
  };
  const auto for_each_device = [&](std::string (*section)(const DeviceReport&)) {
    std::string all;
    for (const DeviceReport& report : reports) all += section(report);
    return all;
  };
  add("summary", "Summary", for_each_device(summary_section));
  if (body.empty()) body = "<p>Nothing is tuned yet; run <code>hnstune tune</code>.</p>";
  add("results", "Results", for_each_device(results_section));
  const std::string across = side_by_side(reports);
  add("across", "Side by side", across.empty() ? "" : "<h2>Devices side by side</h2>" + across);
  add("devices", "Devices", for_each_device(device_section));
  if (!others.empty())
    body += fmt::format("<details><summary>{} more devices; ask for one by name</summary>{}</details>", others.size(),
                        html(fmt::format("{}", fmt::join(others, ", "))));
  const char* style =
#include "report/style.css.inc"
      ;
  return fmt::format(
      R"(<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">)"
      R"(<link rel="icon" href="data:,"><title>hnstune report</title><style>{}</style></head><body><header><h1>hnstune report</h1><nav>{}</nav></header>)"
      "<main>\n{}</main></body></html>\n",
      style, links, body);
}

}  // namespace hnstune::cli
