#include "cli/report/charts.hpp"

#include <fmt/format.h>

#include <cmath>

#include "cli/report/html.hpp"
#include "cli/report/plot.hpp"
#include "cli/summary.hpp"
#include "core/text.hpp"

namespace hnstune::cli {
namespace {

/// Fewer points make no curve.
constexpr size_t fewest_sizes = 3, fewest_dots = 6;
/// Of a heat map's cells.
constexpr double least_share_tried = 0.6;
constexpr size_t longest_side = 16;

/// Numbers by size, and long2 before long16.
bool comes_before(const Value& a, const Value& b) {
  const auto* x = std::get_if<std::string>(&a);
  const auto* y = std::get_if<std::string>(&b);
  return x != nullptr && y != nullptr ? natural_less(*x, *y) : a < b;
}

std::string value_label(const std::string& parameter, const Value& value) {
  if (parameter == "work_group" && value == Value(0)) return "auto";
  return to_string(value).empty() ? "\"\"" : to_string(value);
}

/// What `headline_rate` counts, in one run.
double headline_amount(const Work& work) { return work.is_rated_in_bytes() ? work.bytes : work.operations; }
bool has_rate(const Result* result) { return headline_amount(result->work) > 0; }
std::string headline_unit(const Work& work) { return (work.is_rated_in_bytes() ? "bytes" : work.unit) + " a second"; }

/// The first name whose number rises from each result to the next; empty if there is none.
std::string rising_size(const std::vector<const Result*>& results) {
  for (const auto& [name, first] : results[0]->question.shape) {
    const auto amount = [&, &name = name](const Result* result) {
      return result->question.shape.contains(name) ? result->question.shape.at(name) : 0;
    };
    if (first > 0 && std::ranges::adjacent_find(results, std::greater_equal{}, amount) == results.end()) return name;
  }
  return {};
}

std::string size_plot(const std::vector<const Result*>& results, const std::string& name) {
  std::map<std::string, std::vector<Spot>> series;
  std::vector<double> rates;
  for (const Result* result : results) {
    const auto add = [&](const char* kind, double seconds) {
      if (seconds <= 0) return;
      series[kind].push_back(
          {static_cast<double>(result->question.shape.at(name)), headline_amount(result->work) / seconds});
      rates.push_back(series[kind].back().y);
    };
    add("winner", result->time.median);
    add("default", result->default_seconds);
  }
  const std::vector<Spot>& winners = series.at("winner");
  Plot plot(binary_axis(name, winners.front().x, winners.back().x, false),
            fitted_axis(headline_unit(results[0]->work), rates));
  for (const auto& [kind, spots] : series) {
    plot.line(spots, kind);
    for (const Spot spot : spots)
      plot.dot(spot, kind, fmt::format("{} at {}={:.0f}: {}", kind, name, spot.x, with_prefix(spot.y)));
  }
  return plot.svg();
}

/// The values of a heat map's rows and columns, without the emptiest until most of its cells were tried.
std::array<std::vector<Value>, 2> dense_sides(std::map<std::pair<Value, Value>, double> cells) {
  for (;;) {
    std::array<std::map<Value, size_t>, 2> counts;
    for (const auto& [values, seconds] : cells) ++counts[0][values.first], ++counts[1][values.second];
    if (counts[0].size() < 2 || counts[1].size() < 2) return {};
    const auto emptiest = [&](size_t side) {
      return *std::ranges::min_element(counts.at(side), {}, [](const auto& entry) { return entry.second; });
    };
    const size_t longer = counts[0].size() > counts[1].size() ? 0 : 1;
    const bool is_dense = static_cast<double>(cells.size()) >=
                          least_share_tried * static_cast<double>(counts[0].size() * counts[1].size());
    if (is_dense && counts.at(longer).size() <= longest_side) {
      std::array<std::vector<Value>, 2> sides;
      for (size_t side = 0; side < 2; ++side) {
        for (const auto& entry : counts.at(side)) sides.at(side).push_back(entry.first);
        std::ranges::sort(sides.at(side), comes_before);
      }
      return sides;
    }
    const size_t side = is_dense                                                                        ? longer
                        : emptiest(0).second * counts[0].size() < emptiest(1).second * counts[1].size() ? 0
                                                                                                        : 1;
    std::erase_if(cells, [&, gone = emptiest(side).first](const auto& cell) {
      return (side == 0 ? cell.first.first : cell.first.second) == gone;
    });
  }
}

std::string curve_plot(const Curve& curve, double scale, const std::string& title,
                       const std::vector<CacheLevel>& caches) {
  if (curve.size() < fewest_sizes) return "";
  std::vector<Spot> spots;
  std::vector<double> values;
  for (const auto& [bytes, value] : curve)
    spots.push_back({static_cast<double>(bytes), values.emplace_back(value * scale)});
  const Axis y = fitted_axis(title, values);
  Plot plot(binary_axis("working set", spots.front().x, spots.back().x, true), y);
  for (size_t level = 0; level < caches.size(); ++level) {
    const auto bytes = static_cast<double>(caches[level].bytes);
    if (bytes < spots.front().x) continue;
    plot.line({{bytes, y.low}, {bytes, y.high}}, "limit");
    const Spot top = plot.place({bytes, y.high});
    plot.text({top.x + 3, top.y + 9}, fmt::format("L{}", level + 1), "start");
  }
  plot.line(spots, "winner");
  for (const Spot spot : spots)
    plot.dot(spot, "winner", fmt::format("{}: {}", bytes_text(static_cast<int64_t>(spot.x)), with_prefix(spot.y)));
  return plot.svg();
}

}  // namespace

std::string rate_against_size(const std::vector<const Result*>& results) {
  if (results.size() < 2 || !std::ranges::all_of(results, has_rate)) return "";
  const std::string what =
      fmt::format("{}, {}: rate against size", results[0]->question.kernel, to_string(results[0]->question.scenario));
  if (const std::string name = results.size() < fewest_sizes ? "" : rising_size(results); !name.empty())
    return figure(what + ", for the winners and, in grey, the default", size_plot(results, name));
  std::vector<Bar> bars;
  for (const Result* result : results) {
    const double amount = headline_amount(result->work);
    bars.push_back({to_string(result->question.shape), amount / result->time.median, headline_rate(*result), "best",
                    amount / result->time.high, amount / result->time.low});
  }
  return figure(what, bar_chart(bars, std::ranges::max(bars, {}, &Bar::high).high));
}

std::string search_progress(const Searched& searched) {
  if (!searched.result || !has_rate(&*searched.result) || searched.dots.size() < fewest_dots) return "";
  const Work& work = searched.result->work;
  std::vector<double> rates;
  rates.reserve(searched.dots.size());
  for (const Dot& dot : searched.dots) rates.push_back(headline_amount(work) / dot.seconds);
  const auto last = static_cast<double>(searched.trial_count);
  Plot plot({"trial",
             0,
             last + 1,
             false,
             {{1, "1"},
              {std::round(last / 2), fmt::format("{:.0f}", std::round(last / 2))},
              {last, fmt::format("{:.0f}", last)}}},
            fitted_axis(headline_unit(work), rates));
  std::vector<Spot> best;
  for (size_t i = 0; i < rates.size(); ++i) {
    const Spot spot{static_cast<double>(searched.dots[i].number), rates[i]};
    plot.dot(spot, "trial", searched.dots[i].settings);
    if (!best.empty() && spot.y <= best.back().y) continue;
    if (!best.empty()) best.push_back({spot.x, best.back().y});
    best.push_back(spot);
  }
  best.push_back({last, best.back().y});
  plot.line(best, "winner");
  return figure("The search: each valid trial, and the best so far", plot.svg());
}

std::string parameter_effects(const Result& result) {
  std::string groups;
  std::vector<Bar> bars;
  for (auto worth = result.worth.begin(); worth != result.worth.end(); ++worth) {
    const auto own = result.plan.config.find(worth->parameter);
    const bool wins = own != result.plan.config.end() && own->second == worth->value;
    const Estimate& time = result.time;
    bars.push_back({value_label(worth->parameter, worth->value), worth->share,
                    fmt::format("{}{:.0f}%", worth->raced ? "" : "~", 100 * worth->share),
                    wins           ? "best"
                    : worth->raced ? ""
                                   : "rough",
                    wins ? time.median / time.high : worth->low, wins ? time.median / time.low : worth->high});
    if (std::next(worth) != result.worth.end() && std::next(worth)->parameter == worth->parameter) continue;
    constexpr double room_for_whiskers = 1.15;
    if (bars.size() > 1)
      groups += fmt::format("<div><h4>{}</h4>{}</div>", html(worth->parameter), bar_chart(bars, room_for_whiskers));
    bars.clear();
  }
  return figure(
      "Each parameter's effect: the rate with one value changed, as a share of the winner's. A whisker is its 95% "
      "interval; a pale bar (~) was not told apart in a race, and may be too short",
      groups.empty() ? "" : R"(<div class="effects">)" + groups + "</div>");
}

std::string heat_map(const Searched& searched) {
  const auto& cells = searched.grid_seconds;
  const auto [rows, columns] = dense_sides(cells);
  if (rows.empty()) return "";
  const double least = std::ranges::min_element(cells, {}, [](const auto& cell) { return cell.second; })->second;
  std::string table = R"(<div class="scroll"><table class="heat"><tr><th></th>)";
  for (const Value& column : columns) table += fmt::format("<th>{}</th>", html(value_label(searched.grid[1], column)));
  for (const Value& row : rows) {
    table += fmt::format("</tr><tr><th>{}</th>", html(value_label(searched.grid[0], row)));
    for (const Value& column : columns) {
      const auto cell = cells.find({row, column});
      const double share = cell == cells.end() ? 0 : least / cell->second;
      table += cell == cells.end() ? R"(<td class="untried"></td>)"
               : !(share > 0)      ? R"(<td class="failed">&#215;</td>)"
                                   : fmt::format(R"(<td style="background:hsl(205 70% {:.0f}%);color:{}">{:.0f}</td>)",
                                                 95 - 63 * share * share, share > 0.8 ? "#fff" : "#123", 100 * share);
    }
  }
  return figure(fmt::format("{} (rows) against {} (columns), % of the best trial", searched.grid[0], searched.grid[1]),
                table + "</tr></table></div>");
}

std::string memory_curves(const Measured& measured) {
  return figure("Read bandwidth", curve_plot(measured.cache_curve, 1, "bytes a second", measured.caches)) +
         figure("Latency of a load", curve_plot(measured.latency_curve, 1e9, "nanoseconds", measured.caches));
}

}  // namespace hnstune::cli
