// The report's pieces of HTML. Text is escaped here; a `body` or a cell is HTML already.
#pragma once

#include "cli/present.hpp"
#include "cli/table.hpp"

namespace hnstune::cli {

std::string html(const std::string& text);
/// The same, with leave to break a line after each comma.
std::string breakable_html(const std::string& text);
// Each of these is nothing where it has no contents.
std::string facts_html(const Facts& facts);
std::string figure(const std::string& caption, const std::string& body);
std::string badge(const std::string& text);
/// Leaves out columns that are empty. On a narrow screen each row becomes a block.
std::string table_html(const std::vector<Column>& columns, const std::vector<Cells>& rows);

struct Bar {
  std::string label;
  double value = 0;
  std::string text;
  std::string kind;          ///< a CSS class: best, limit, rough or none
  double low = 0, high = 0;  ///< a whisker, if they differ
};

/// To the scale of `longest`, or else of the longest of them.
std::string bar_chart(const std::vector<Bar>& bars, double longest = 0);

}  // namespace hnstune::cli
