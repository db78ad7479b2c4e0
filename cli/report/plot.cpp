#include "cli/report/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/report/html.hpp"
#include "core/text.hpp"

namespace hnstune::cli {
namespace {

constexpr double plot_width = 400, left_margin = 58, right_margin = 12, top_margin = 8, bottom_margin = 36;
constexpr size_t most_ticks = 6;
/// Values within this factor read better on a linear axis.
constexpr double linear_reach = 8;

/// "2 G", "0.05"
std::string tick_text(double value) {
  const double thousands = std::clamp(std::floor(std::log10(value) / 3 + 1e-9), 0.0, 5.0);
  const char* prefix = std::array{"", " k", " M", " G", " T", " P"}.at(static_cast<size_t>(thousands));
  return fmt::format("{:.4g}{}", value / std::pow(1000, thousands), prefix);
}

/// Each of the `steps` times each power of `base` in the range, thinned to a few.
std::vector<double> powers_between(double low, double high, double base, const std::vector<double>& steps) {
  std::vector<double> all;
  for (auto power = static_cast<int>(std::floor(std::log(low) / std::log(base))); std::pow(base, power) <= high;
       ++power) {
    for (const double step : steps) {
      if (const double value = step * std::pow(base, power); value >= low && value <= high) all.push_back(value);
    }
  }
  std::vector<double> few;
  for (size_t i = 0; i < all.size(); i += (all.size() + most_ticks - 1) / most_ticks) few.push_back(all[i]);
  return few;
}

}  // namespace

double Axis::share(double value) const {
  return is_logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
}

Axis logarithmic_axis(std::string title, double low, double high) {
  Axis axis{std::move(title), low, high, true};
  for (const double tick :
       powers_between(low, high, 10, high < 100 * low ? std::vector{1.0, 2.0, 5.0} : std::vector{1.0}))
    axis.ticks.emplace_back(tick, tick_text(tick));
  return axis;
}

Axis binary_axis(std::string title, double low, double high, bool in_bytes) {
  const double margin = std::pow(high / low, 0.04);
  Axis axis{std::move(title), low / margin, high * margin, true};
  for (const double tick : powers_between(axis.low, axis.high, 2, {1}))
    axis.ticks.emplace_back(tick, in_bytes ? bytes_text(static_cast<int64_t>(tick)) : fmt::format("{:.0f}", tick));
  if (axis.ticks.size() < 2) axis.ticks = {{low, tick_text(low)}, {high, tick_text(high)}};
  return axis;
}

Axis fitted_axis(std::string title, const std::vector<double>& values) {
  const auto [low, high] = std::ranges::minmax(values);
  if (high > linear_reach * low) return logarithmic_axis(std::move(title), low / 1.2, high * 1.2);
  const double margin = std::max(0.08 * (high - low), 0.005 * high);
  Axis axis{std::move(title), low - margin, high + margin};
  const double rough = (axis.high - axis.low) / (most_ticks - 1);
  const double step = powers_between(rough, 3 * rough, 10, {1, 2, 5}).front();
  for (auto i = static_cast<int64_t>(std::ceil(axis.low / step)); static_cast<double>(i) * step <= axis.high; ++i)
    axis.ticks.emplace_back(static_cast<double>(i) * step, tick_text(static_cast<double>(i) * step));
  return axis;
}

Spot Plot::place(Spot value) const {
  return {left_margin + (plot_width - left_margin - right_margin) * x_.share(value.x),
          height_ - bottom_margin - (height_ - bottom_margin - top_margin) * y_.share(value.y)};
}

void Plot::line(const std::vector<Spot>& values, const std::string& kind) {
  std::string points;
  for (const Spot value : values) points += fmt::format("{:.1f},{:.1f} ", place(value).x, place(value).y);
  marks_ += fmt::format(R"(<polyline class="{}" points="{}"/>)", kind, points);
}

void Plot::dot(Spot value, const std::string& kind, const std::string& hint) {
  marks_ += fmt::format(R"(<circle class="{}" cx="{:.1f}" cy="{:.1f}" r="3"><title>{}</title></circle>)", kind,
                        place(value).x, place(value).y, html(hint));
}

void Plot::text(Spot at, const std::string& words, const std::string& anchor, const std::string& kind, double degrees) {
  marks_ += fmt::format(
      R"svg(<text class="{}" text-anchor="{}" transform="translate({:.1f} {:.1f}) rotate({:.1f})">{}</text>)svg", kind,
      anchor, at.x, at.y, degrees, html(words));
}

std::string Plot::svg() const {
  Plot frame(x_, y_, height_);
  const Spot origin = place({x_.low, y_.low}), corner = place({x_.high, y_.high});
  for (const auto& [value, words] : x_.ticks) {
    frame.line({{value, y_.low}, {value, y_.high}}, "grid");
    const double x = place({value, y_.low}).x;
    const bool sticks_out = x + 3 * static_cast<double>(words.size()) > plot_width;
    frame.text({sticks_out ? plot_width : x, origin.y + 14}, words, sticks_out ? "end" : "middle");
  }
  for (const auto& [value, words] : y_.ticks) {
    frame.line({{x_.low, value}, {x_.high, value}}, "grid");
    frame.text({origin.x - 5, place({x_.low, value}).y + 3.5}, words, "end");
  }
  frame.line({{x_.low, y_.high}, {x_.low, y_.low}, {x_.high, y_.low}}, "axis");
  frame.text({(origin.x + corner.x) / 2, height_ - 5}, x_.title, "middle");
  frame.text({10, (origin.y + corner.y) / 2}, y_.title, "middle", "", -90);
  return fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{} against {}">{}{}</svg>)", plot_width,
                     height_, html(y_.title), html(x_.title), frame.marks_, marks_);
}

}  // namespace hnstune::cli
