#include "cli/report/charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"

namespace hnstune::cli {
namespace {

/// Numbers by size, and long2 before long16.
struct NaturalOrder {
  bool operator()(const Value& a, const Value& b) const {
    const auto* x = std::get_if<std::string>(&a);
    const auto* y = std::get_if<std::string>(&b);
    return x != nullptr && y != nullptr ? std::pair(x->size(), *x) < std::pair(y->size(), *y) : a < b;
  }
};

double least_seconds(const std::vector<Trial>& trials) {
  double least = 0;
  for (const Trial& trial : trials) {
    if (trial.ok() && (least == 0 || trial.seconds() < least)) least = trial.seconds();
  }
  return least;
}

}  // namespace

std::string html(const std::string& text) {
  std::string escaped;
  for (const char c : text)
    escaped +=
        std::string_view("<>&\"'").find(c) == std::string_view::npos ? std::string(1, c) : fmt::format("&#{};", int{c});
  return escaped;
}

std::string facts_html(const Facts& facts) {
  std::string list;
  for (const auto& [label, value] : facts) list += fmt::format("<dt>{}</dt><dd>{}</dd>", html(label), html(value));
  return list.empty() ? "" : "<dl>" + list + "</dl>";
}

std::string figure(const std::string& caption, const std::string& body) {
  return body.empty() ? "" : fmt::format("<figure><figcaption>{}</figcaption>{}</figure>\n", html(caption), body);
}

std::string bar_chart(const std::vector<Bar>& bars) {
  double longest = 0;
  for (const Bar& bar : bars) longest = std::max(longest, bar.value);
  std::string rows;
  for (const Bar& bar : bars) {
    rows += fmt::format(
        R"(<span>{}</span><span class="track"><i class="{}" style="width:{:.1f}%"></i></span><span>{}</span>)",
        html(bar.label), bar.kind, 100 * bar.value / longest, html(bar.text));
  }
  return longest > 0 ? R"(<div class="bars">)" + rows + "</div>" : "";
}

std::string heat_map(const std::vector<Trial>& trials, const std::string& rows, const std::string& columns) {
  std::map<Value, std::map<Value, double>, NaturalOrder> shares;
  std::set<Value, NaturalOrder> column_values;
  const double least = least_seconds(trials);
  for (const Trial& trial : trials) {
    if (!trial.config.contains(rows) || !trial.config.contains(columns)) continue;
    double& share = shares[trial.config.at(rows)][*column_values.insert(trial.config.at(columns)).first];
    if (trial.ok()) share = std::max(share, least / trial.seconds());
  }
  if (shares.empty()) return "";
  std::string table = R"(<div class="scroll"><table class="heat"><tr><th></th>)";
  for (const Value& value : column_values)
    table += fmt::format("<th>{}</th>", columns == "work_group" && value == Value(0) ? "auto" : html(to_string(value)));
  for (const auto& [row, cells] : shares) {
    table += fmt::format("</tr><tr><th>{}</th>", html(to_string(row)));
    for (const Value& value : column_values) {
      const double share = cells.contains(value) ? cells.at(value) : -1;
      table += share < 0    ? R"(<td class="untried"></td>)"
               : share == 0 ? R"(<td class="failed">&#215;</td>)"
                            : fmt::format(R"(<td style="background:hsl(205 70% {:.0f}%);color:{}">{:.0f}</td>)",
                                          95 - 63 * share * share, share > 0.8 ? "#fff" : "#123", 100 * share);
    }
  }
  return table + "</tr></table></div>";
}

std::string progress_chart(const std::vector<Trial>& trials, const Work& work) {
  constexpr double left = 56;
  constexpr double right = 410;
  constexpr double top = 10;
  constexpr double bottom = 130;
  const double least = least_seconds(trials);
  if (least == 0) return "";
  std::string dots;
  std::string line;
  double best = 0;
  const size_t every = trials.size() / 400 + 1;
  for (size_t i = 0; i < trials.size(); ++i) {
    const double share = trials[i].ok() ? least / trials[i].seconds() : 0;
    const double x = left + (right - left) * (static_cast<double>(i) + 0.5) / static_cast<double>(trials.size());
    const double y = bottom - (bottom - top) * share;
    if (share > best) line += fmt::format(fmt::runtime(best == 0 ? "M{:.1f} {:.1f}" : "H{:.1f}V{:.1f}"), x, y);
    if (share > best || i % every == 0) {
      dots += fmt::format(R"(<circle class="{}" cx="{:.1f}" cy="{:.1f}" r="2.5"><title>{}</title></circle>)",
                          to_string(trials[i].outcome), x, y, html(to_string(trials[i].config)));
    }
    best = std::max(best, share);
  }
  return fmt::format(
      R"(<svg viewBox="0 0 420 150" role="img" aria-label="Rate by trial"><path class="axis" d="M{0} {1}V{2}H{3}"/>)"
      R"(<text x="{4}" y="14" text-anchor="end">{5}</text><text x="{4}" y="{2}" text-anchor="end">0</text>)"
      R"(<text x="{0}" y="145">trial 1</text><text x="{3}" y="145" text-anchor="end">{6}</text><path class="best" d="{7}H{3}"/>{8}</svg>)",
      left, top, bottom, right, left - 5, with_prefix(work.operations / least), trials.size(), line, dots);
}

}  // namespace hnstune::cli
