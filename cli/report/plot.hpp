// A plot of lines and dots, as inline SVG.
#pragma once

#include <string>
#include <vector>

namespace hnstune::cli {

struct Axis {
  std::string title;
  double low = 0, high = 1;
  bool is_logarithmic = false;
  std::vector<std::pair<double, std::string>> ticks;

  /// From 0 at `low` to 1 at `high`.
  [[nodiscard]] double share(double value) const;
};

/// Spans the positive `values` with a small margin: logarithmic where they differ by a large factor.
Axis fitted_axis(std::string title, const std::vector<double>& values);
Axis logarithmic_axis(std::string title, double low, double high);
/// Marks powers of two, as bytes or as plain numbers.
Axis binary_axis(std::string title, double low, double high, bool in_bytes);

struct Spot {
  double x = 0, y = 0;
};

/// `kind` is a CSS class.
class Plot {
 public:
  Plot(Axis x, Axis y, double height = 230) : x_(std::move(x)), y_(std::move(y)), height_(height) {}

  /// In the drawing's own units, which are about pixels.
  [[nodiscard]] Spot place(Spot value) const;
  void line(const std::vector<Spot>& values, const std::string& kind);
  void dot(Spot value, const std::string& kind, const std::string& hint);
  /// At a place of the drawing. `anchor` is start, middle or end.
  void text(Spot at, const std::string& words, const std::string& anchor, const std::string& kind = "",
            double degrees = 0);
  [[nodiscard]] std::string svg() const;

 private:
  Axis x_, y_;
  double height_;
  std::string marks_;
};

}  // namespace hnstune::cli
