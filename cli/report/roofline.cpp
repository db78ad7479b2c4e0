#include "cli/report/roofline.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "cli/report/html.hpp"
#include "cli/report/plot.hpp"
#include "cli/summary.hpp"
#include "probe/ceilings.hpp"

namespace hnstune::cli {
namespace {

/// A kernel that counts no operations is drawn as if it did one for each word of so many bytes.
constexpr double bytes_an_operation = 4;
/// The factor of room around what is drawn.
constexpr double roofline_margin = 2.5;
/// Labels nearer than this, in the drawing's units, would touch.
constexpr double label_height = 11;

using Roofs = std::map<std::string, double>;

struct Mark {
  Spot spot;  ///< operations a byte, which is infinite where it moves none, and a second
  bool counts_arithmetic = false;
  const Result* result = nullptr;
};

double distance_between(Spot a, Spot b) { return std::hypot(a.x - b.x, a.y - b.y); }

const Bound* bound_of_kind(const Result& result, Bound::Kind kind) {
  const auto found = std::ranges::find(result.bounds, kind, &Bound::kind);
  return found == result.bounds.end() ? nullptr : &*found;
}

Mark mark_of(const Result& result) {
  const Bound* arithmetic = bound_of_kind(result, Bound::Kind::operations);
  const Work& work = result.work;
  const double operations = arithmetic != nullptr      ? arithmetic->amount
                            : work.is_rated_in_bytes() ? work.bytes / bytes_an_operation
                                                       : work.operations;
  return {{operations / work.bytes, operations / result.time.median}, arithmetic != nullptr, &result};
}

/// In bytes a second.
Roofs slopes_of(const Measured& measured) {
  Roofs slopes{{"memory", std::max({highest(measured.bandwidth).second, measured.stream,
                                    measured.update_curve.empty() ? 0 : measured.update_curve.back().second})}};
  for (size_t level = 0; level < measured.caches.size(); ++level)
    slopes[fmt::format("L{}", level + 1)] = measured.caches[level].bandwidth;
  std::erase_if(slopes, [](const auto& slope) { return slope.second <= 0; });
  return slopes;
}

/// Single precision, and the peaks that the marks are held against.
Roofs flats_of(const Measured& measured, const std::vector<Mark>& marks) {
  Roofs flats;
  if (measured.peaks.contains("fp32")) flats["fp32"] = measured.peaks.at("fp32");
  for (const Mark& mark : marks) {
    if (const Bound* bound = bound_of_kind(*mark.result, Bound::Kind::operations)) {
      double& rate = flats[ceiling_word(bound->ceiling)];
      rate = std::max(rate, bound->rate);
    }
  }
  return flats;
}

/// From the highest down, so that a label which would touch the one before can join it.
std::vector<std::pair<std::string, double>> from_the_top(const Roofs& roofs, const Plot& plot, const Axis& x) {
  std::vector<std::pair<std::string, double>> sorted(roofs.begin(), roofs.end());
  std::ranges::stable_sort(sorted, std::greater{}, [](const auto& roof) { return roof.second; });
  for (size_t i = 1, labelled = 0; i < sorted.size(); ++i) {
    if (plot.place({x.low, sorted[i].second}).y - plot.place({x.low, sorted[labelled].second}).y < label_height) {
      sorted[labelled].first += ", " + std::exchange(sorted[i].first, "");
    } else {
      labelled = i;
    }
  }
  return sorted;
}

void draw_roofs(Plot& plot, const Axis& x, const Axis& y, const Roofs& slopes, const Roofs& flats) {
  const double top = flats.empty() ? y.high : highest(flats).second;
  for (const auto& [name, rate] : from_the_top(slopes, plot, x)) {
    const double from = std::max(x.low, y.low / rate), to = std::min(x.high, top / rate);
    if (from >= to) continue;
    plot.line({{from, from * rate}, {to, to * rate}}, "roof");
    const Spot a = plot.place({from, from * rate}), b = plot.place({to, to * rate});
    const double aside = name == "memory" ? label_height * 0.7 : -2;  // The lowest has room below it.
    plot.text({std::lerp(a.x, b.x, 0.75) + aside, std::lerp(a.y, b.y, 0.75) + aside}, name, "middle", "",
              std::atan2(b.y - a.y, b.x - a.x) * 180 / std::numbers::pi);
  }
  for (const auto& [name, rate] : from_the_top(flats, plot, x)) {
    plot.line({{slopes.empty() ? x.low : std::max(x.low, rate / highest(slopes).second), rate}, {x.high, rate}},
              "roof");
    const Spot end = plot.place({x.high, rate});
    plot.text({end.x, end.y - 3}, name, "end");
  }
}

/// Marks that touch, under one label.
struct Cluster {
  Spot at;
  std::string numbers;
};

/// On the side that has the most room.
void label_clusters(Plot& plot, const std::vector<Cluster>& clusters) {
  constexpr double half_a_letter = 3.2, gap = 7;
  std::vector<Spot> taken(clusters.size());
  std::ranges::transform(clusters, taken.begin(), &Cluster::at);
  for (const auto& [at, numbers] : clusters) {
    const double reach = gap + half_a_letter * static_cast<double>(numbers.size());
    const auto room = [&, &at = at](Spot centre) {
      double least = 2 * label_height;
      for (const Spot other : taken) {
        if (other.x != at.x || other.y != at.y) least = std::min(least, distance_between(centre, other));
      }
      return least;
    };
    const Spot centre = std::ranges::max(
        std::array{Spot{at.x + reach, at.y}, Spot{at.x - reach, at.y}, Spot{at.x, at.y + label_height}}, {}, room);
    plot.text({centre.x, centre.y + label_height / 3}, numbers, "middle", "strong");
    taken.push_back(centre);
  }
}

void draw_marks(Plot& plot, const std::vector<Mark>& marks) {
  std::vector<Cluster> clusters;
  for (const auto& [spot, counts_arithmetic, result] : marks)
    plot.line({spot, {spot.x, spot.y / result->ceiling_share}}, "limit");
  for (size_t i = 0; i < marks.size(); ++i) {
    const auto& [spot, counts_arithmetic, result] = marks[i];
    plot.dot(spot, counts_arithmetic ? "winner" : "hollow",
             fmt::format("{}: {} of the {}", heading(result->question), share_text(*result), result->ceiling));
    const Spot at = plot.place(spot);
    const auto near = std::ranges::find_if(
        clusters, [&](const Cluster& cluster) { return distance_between(cluster.at, at) < 0.7 * label_height; });
    if (near == clusters.end()) {
      clusters.push_back({at, std::to_string(i + 1)});
    } else {
      near->at = {std::midpoint(near->at.x, at.x), std::midpoint(near->at.y, at.y)};
      near->numbers += fmt::format(",{}", i + 1);
    }
  }
  label_clusters(plot, clusters);
}

}  // namespace

bool is_on_roofline(const Searched& searched) {
  return searched.is_current() && searched.question.scenario == Scenario::resident &&
         !searched.result->bounds.empty() && mark_of(*searched.result).spot.y > 0;
}

std::string roofline(const DeviceReport& report) {
  std::vector<Mark> marks;
  for (const Searched& searched : report.searches) {
    if (is_on_roofline(searched)) marks.push_back(mark_of(*searched.result));
  }
  if (marks.empty() || !report.measured) return "";
  const Roofs slopes = slopes_of(*report.measured), flats = flats_of(*report.measured, marks);

  // The frame takes in every mark with its ceiling, and the ridge of each flat roof.
  std::vector<double> xs, ys;
  for (const auto& [name, rate] : flats) {
    ys.push_back(rate);
    xs.push_back(slopes.contains("memory") ? rate / slopes.at("memory") : 1);
  }
  for (const Mark& mark : marks) {
    ys.insert(ys.end(), {mark.spot.y, mark.spot.y / mark.result->ceiling_share});
    if (std::isfinite(mark.spot.x)) xs.push_back(mark.spot.x);
  }
  if (xs.empty()) xs.push_back(1);
  const auto [least, most] = std::ranges::minmax(xs);
  bool has_unbounded = false;
  for (Mark& mark : marks) {
    if (std::isfinite(mark.spot.x)) continue;
    mark.spot.x = most * roofline_margin;
    has_unbounded = true;
  }
  // The right has room for the names of the flat roofs.
  const double span = most / least * std::pow(roofline_margin, has_unbounded ? 3 : 2);
  const Axis x =
      logarithmic_axis("operations a byte", least / roofline_margin, least / roofline_margin * std::pow(span, 1.1));
  const Axis y = logarithmic_axis("operations a second", std::ranges::min(ys) / roofline_margin,
                                  std::ranges::max(ys) * roofline_margin);
  Plot plot(x, y, 320);
  draw_roofs(plot, x, y, slopes, flats);
  draw_marks(plot, marks);
  const bool has_hollow = !std::ranges::all_of(marks, &Mark::counts_arithmetic);
  return figure(
      "Roofline",
      plot.svg() +
          fmt::format(
              R"(<p class="note">The numbers are the table's. A dashed line leads to each result's own ceiling.{}{}</p>)",
              has_hollow ? " A hollow mark counts no arithmetic, so only the slopes apply to it." : "",
              has_unbounded ? " A kernel that moves no data stands at the right." : ""));
}

}  // namespace hnstune::cli
