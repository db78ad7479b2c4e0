// The report's figures, as HTML and inline SVG. Text is escaped here.
#pragma once

#include "cli/present.hpp"

namespace hnstune::cli {

std::string html(const std::string& text);
std::string facts_html(const Facts& facts);
/// Nothing where `body` is empty.
std::string figure(const std::string& caption, const std::string& body);

struct Bar {
  std::string label;
  double value = 0;
  std::string text;
  std::string kind;  ///< a CSS class: best, limit or none
};

std::string bar_chart(const std::vector<Bar>& bars);
/// The best rate of each pair of values, as a share of the best of all.
std::string heat_map(const std::vector<Trial>& trials, const std::string& rows, const std::string& columns);
/// Each trial's rate in order, the best so far as a line, and failures along the bottom.
std::string progress_chart(const std::vector<Trial>& trials, const Work& work);

}  // namespace hnstune::cli
