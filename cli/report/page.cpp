#include "cli/report/page.hpp"

#include <fmt/ranges.h>

#include <set>

#include "cli/measured.hpp"
#include "cli/report/charts.hpp"
#include "core/text.hpp"
#include "probe/advice.hpp"

namespace hnstune::cli {
namespace {

constexpr size_t most_devices_shown = 16;

struct Searched {
  Question question;
  std::optional<Result> result;
  std::vector<Trial> trials;
  std::vector<std::string> grid;
  std::string caveat;  ///< why it is no current winner
};

struct DeviceReport {
  DeviceInfo device;
  std::optional<Measured> measured;
  std::vector<Searched> searches;
};

/// For a user's kernel: the parameters that look like a width and a work-group, or else the two with the most values.
std::vector<std::string> guess_grid(const std::vector<Trial>& trials, const Plan& plan) {
  std::map<std::string, std::set<Value>> values;
  for (const Trial& trial : trials) {
    for (const auto& [name, value] : trial.config) values[name].insert(value);
  }
  std::erase_if(values, [](const auto& entry) { return entry.second.size() < 2; });
  if (values.size() < 2) return {};
  const auto take = [&](const auto& looks_right) {
    const auto rank = [&](const auto& entry) { return std::pair(looks_right(entry.first), entry.second.size()); };
    return values
        .extract(std::max_element(values.begin(), values.end(),
                                  [&](const auto& a, const auto& b) { return rank(a) < rank(b); }))
        .key();
  };
  const std::string group = take(
      [&](const std::string& name) { return !plan.local.empty() && plan.local[0].find(name) != std::string::npos; });
  const std::string width = take([](const std::string& name) {
    return lower(name).starts_with('v') || lower(name).find("width") != std::string::npos;
  });
  return {width, group};
}

DeviceReport gather(const Database& database, const DeviceInfo& device,
                    const std::function<KernelRef(const Result&)>& kernel_of) {
  DeviceReport report{device, database.measured(device), {}};
  const Catalog own({device}, database.entries({device.model(), ""}));
  for (const Question& question : database.questions({device.model(), ""})) {
    Searched& searched = report.searches.emplace_back(
        Searched{question, database.result(question), database.trials(question), {}, "no winner"});
    if (!searched.result) continue;
    const KernelRef kernel = kernel_of(*searched.result);
    searched.grid = kernel.workload && !kernel.workload->traits().grid.empty()
                        ? kernel.workload->traits().grid
                        : guess_grid(searched.trials, searched.result->plan);
    searched.caveat = searched.result->revoked                    ? "withdrawn as wrong"
                      : question.driver != device.driver          ? "stale: driver " + question.driver
                      : !kernel.is_current(question, own, device) ? "stale: the kernel has changed"
                      : own.has_superseded(question)              ? "stale: this size was tuned again"
                                                                  : "";
  }
  return report;
}

std::string badges(const Searched& searched) {
  const auto badge = [](const std::string& text) {
    return text.empty() ? "" : fmt::format(R"( <span class="badge">{}</span>)", html(text));
  };
  return badge(searched.caveat) + badge(searched.result && searched.result->weak_check ? "weaker check" : "");
}

std::string overview(const DeviceReport& report) {
  std::string rows;
  for (const Searched& searched : report.searches) {
    const Question& question = searched.question;
    rows += fmt::format(R"(<tr><td><a href="#q{}">{}</a>{}</td><td>{}</td><td>{}</td>)", question.id(),
                        html(question.kernel), badges(searched), to_string(question.scenario),
                        html(to_string(question.shape)));
    if (const auto& result = searched.result) {
      rows += fmt::format(
          R"(<td class="number">{}</td><td class="number">{}</td><td>{}</td>)",
          html(rate_text(result->rate(), result->work.unit)),
          result->default_seconds > 0 ? fmt::format("{:.2f}&#215;", result->default_seconds / result->time.median) : "",
          result->ceiling.empty()
              ? ""
              : fmt::format(
                    R"(<span class="track gauge"><i class="best" style="width:{:.0f}%"></i></span> {:.0f}% of {})",
                    100 * std::min(result->ceiling_share, 1.0), 100 * result->ceiling_share, html(result->ceiling)));
    }
    rows += "</tr>\n";
  }
  if (rows.empty()) return "";
  return R"(<div class="card scroll"><table><tr><th>Kernel</th><th>Scenario</th><th>Size</th><th class="number">Rate</th>)"
         R"(<th class="number">Over default</th><th>Share of ceiling</th></tr>)" +
         rows + "</table></div>\n";
}

std::string failures_html(const std::vector<Trial>& trials) {
  constexpr size_t most_listed = 30;
  std::string items;
  size_t count = 0;
  for (const Trial& trial : trials) {
    if (trial.ok() || ++count > most_listed) continue;
    items += fmt::format("<li><b>{}</b> <code>{}</code><pre>{}</pre></li>", to_string(trial.outcome),
                         html(to_string(trial.config)), html(trial.cause.substr(0, 1000)));
  }
  if (count > most_listed) items += "<li><code>hnstune trials</code> lists the rest.</li>";
  return count == 0 ? ""
                    : fmt::format("<details{}><summary>{} failed</summary><ul>{}</ul></details>",
                                  count <= 6 ? " open" : "", count, items);
}

std::string search_card(const Searched& searched) {
  std::string card = fmt::format(R"(<article class="card" id="q{}"><h3>{}{}</h3>)", searched.question.id(),
                                 html(heading(searched.question)), badges(searched));
  if (const auto& result = searched.result) {
    const auto bar = [&](const std::string& label, double rate, const char* kind) {
      return Bar{label, rate, with_prefix(rate), kind};
    };
    std::vector<Bar> standing{bar("winner", result->rate(), "best")};
    if (result->default_seconds > 0)
      standing.insert(standing.begin(), bar("default", result->work.operations / result->default_seconds, ""));
    if (result->ceiling_share > 0) standing.push_back(bar("ceiling", result->rate() / result->ceiling_share, "limit"));
    std::vector<Bar> buffers;
    for (const Worth& worth : result->worth) {
      if (worth.parameter == "buffers")
        buffers.push_back(bar(to_string(worth.value), worth.share * result->rate(),
                              worth.value == result->plan.config.at("buffers") ? "best" : ""));
    }
    const std::string unit = result->work.unit + " a second";
    const bool has_grid = searched.grid.size() == 2 && searched.question.scenario == Scenario::resident;
    card += R"(<div class="columns"><div>)" + facts_html(result_facts(*result)) + "</div>" +
            figure("Winner, default and ceiling, " + unit, bar_chart(standing)) +
            (has_grid ? figure(fmt::format("{} (rows) against {} (columns), % of the best trial", searched.grid[0],
                                           searched.grid[1]),
                               heat_map(searched.trials, searched.grid[0], searched.grid[1]))
                      : "") +
            figure("Buffer flags, " + unit, bar_chart(buffers)) +
            figure("The search, " + unit, progress_chart(searched.trials, result->work)) +
            "</div><details><summary>What each value was worth</summary>" + facts_html(worth_facts(*result)) +
            "</details>";
  }
  return card + failures_html(searched.trials) + "</article>\n";
}

std::string device_section(const DeviceReport& report) {
  std::string section = fmt::format(R"(<section id="d{}"><h2>{}</h2>{}<div class="card columns">{})",
                                    report.device.model(), html(report.device.title()), overview(report),
                                    figure("What the driver reports", facts_html(device_facts(report.device))));
  if (report.measured) {
    std::vector<Bar> curve;
    for (const auto& [bytes, rate] : report.measured->cache_curve)
      curve.push_back({bytes_text(bytes), rate, with_prefix(rate) + "B/s", ""});
    section +=
        figure("Advice",
               "<p>" + html(fmt::format("{}", fmt::join(advice(report.device, *report.measured), " "))) + "</p>") +
        figure("Measured ceilings", facts_html(measured_facts(report.device, *report.measured))) +
        figure("Read bandwidth by working set", bar_chart(curve));
  }
  section += "</div>\n";
  for (const Searched& searched : report.searches) section += search_card(searched);
  return section + "</section>\n";
}

/// What a winner loses on another device, where its configuration is among that device's trials.
std::string portability(const std::vector<DeviceReport>& reports) {
  std::string rows;
  const auto compare = [&](const DeviceReport& home, const Searched& won, const DeviceReport& away,
                           const Searched& there) {
    if (!won.caveat.empty() || !there.caveat.empty() || won.question.hash != there.question.hash ||
        won.question.scenario != there.question.scenario)
      return;
    const auto trial = std::find_if(there.trials.rbegin(), there.trials.rend(),
                                    [&](const Trial& t) { return t.config == won.result->plan.config; });
    if (trial == there.trials.rend()) return;
    const double loss = trial->ok() && trial->config != there.result->plan.config
                            ? std::max(1 - there.result->time.median / trial->seconds(), 0.0)
                            : 0;
    rows += fmt::format(R"(<tr><td>{}</td><td>{}</td><td>{}</td><td class="number">{}</td></tr>)",
                        html(heading(there.question)), html(home.device.title()), html(away.device.title()),
                        trial->ok() ? fmt::format("{:.0f}%", 100 * loss) : to_string(trial->outcome));
  };
  for (const DeviceReport& home : reports) {
    for (const DeviceReport& away : reports) {
      for (size_t i = 0; &home != &away && i < home.searches.size(); ++i) {
        for (const Searched& there : away.searches) compare(home, home.searches[i], away, there);
      }
    }
  }
  if (rows.empty()) return "";
  return R"(<section id="across"><h2>One device's winner on another</h2><div class="card scroll"><table><tr><th>Kernel</th><th>Winner of</th>)"
         R"(<th>Timed on</th><th class="number">Loses</th></tr>)" +
         rows + "</table></div></section>\n";
}

}  // namespace

std::string report_page(const Database& database, const std::vector<DeviceInfo>& devices,
                        const std::function<KernelRef(const Result&)>& kernel_of) {
  std::vector<DeviceReport> reports;
  std::vector<std::string> others;
  std::set<std::string> seen;
  for (const DeviceInfo& device : devices) {
    if (!seen.insert(device.model()).second) continue;
    if (reports.size() < most_devices_shown) {
      reports.push_back(gather(database, device, kernel_of));
    } else {
      others.push_back(device.title());
    }
  }
  std::string links;
  std::string body;
  for (const DeviceReport& report : reports) {
    links += fmt::format(R"(<a href="#d{}">{}</a>)", report.device.model(), html(report.device.title()));
    body += device_section(report);
  }
  const std::string across = portability(reports);
  if (!across.empty()) links += R"(<a href="#across">Across devices</a>)";
  if (reports.empty()) body = "<p>Nothing is stored yet; run <code>hnstune tune</code>.</p>";
  if (!others.empty())
    body += fmt::format("<details><summary>{} more devices; ask for one by name</summary>{}</details>", others.size(),
                        html(fmt::format("{}", fmt::join(others, ", "))));
  const char* style =
#include "report/style.css.inc"
      ;
  return fmt::format(
      R"(<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">)"
      R"(<link rel="icon" href="data:,"><title>hnstune report</title><style>{}</style></head><body><header><h1>hnstune report</h1><nav>{}</nav></header>)"
      "<main>\n{}{}</main></body></html>\n",
      style, links, body, across);
}

}  // namespace hnstune::cli
