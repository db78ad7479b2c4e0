#include "cli/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "cli/summary.hpp"
#include "core/os/host.hpp"
#include "core/text.hpp"

namespace hnstune::cli {
namespace {

/// For files and pipes.
constexpr size_t usual_width = 120;
constexpr size_t column_gap = 2;

/// Lines of up to `width`, unless one piece is longer.
Cells fold_cell(std::string_view text, size_t width) {
  Cells lines(1);
  while (!text.empty()) {
    std::string_view piece = text.substr(0, std::min(text.find_first_of(" ,"), text.size() - 1) + 1);
    if (text.substr(piece.size()) == ellipsis) piece = text;  // It stays with the last word.
    text.remove_prefix(piece.size());
    if (!lines.back().empty() && !trim(piece).empty() && lines.back().size() + trim(piece).size() > width)
      lines.emplace_back();
    lines.back() += piece;
  }
  for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  return lines;
}

size_t widest_line(const std::vector<Cells>& rows, size_t column, size_t limit) {
  size_t widest = 0;
  for (const Cells& row : rows) {
    for (const std::string& line : fold_cell(row[column], limit)) widest = std::max(widest, line.size());
  }
  return widest;
}

std::vector<size_t> column_widths(const std::vector<Column>& columns, const std::vector<Cells>& rows) {
  const size_t room = os::terminal_columns(os::standard_output).value_or(usual_width);
  std::vector<size_t> widths(columns.size());
  for (size_t limit = room; limit > 0; --limit) {
    size_t total = 0;
    for (size_t i = 0; i < columns.size(); ++i) {
      widths[i] = widest_line(rows, i, columns[i].kind == Column::Kind::folding ? limit : SIZE_MAX);
      if (widths[i] > 0) widths[i] = std::max(widths[i], columns[i].title.size());
      if (widths[i] > 0) total += widths[i] + column_gap;
    }
    if (total <= room + column_gap) break;
  }
  return widths;
}

}  // namespace

std::string table_text(const std::vector<Column>& columns, const std::vector<Cells>& rows) {
  const std::vector<size_t> widths = column_widths(columns, rows);
  std::vector<Cells> all(1);
  for (const Column& column : columns) all[0].push_back(column.title);
  all.insert(all.end(), rows.begin(), rows.end());
  std::string text;
  for (const Cells& row : all) {
    Cells lines;
    for (size_t i = 0, start = 0; i < columns.size(); ++i) {
      if (widths[i] == 0) continue;
      const Cells folded = fold_cell(row[i], widths[i]);
      lines.resize(std::max(lines.size(), folded.size()));
      for (size_t line = 0; line < folded.size(); ++line) {
        if (folded[line].empty()) continue;
        lines[line].resize(start + (columns[i].kind == Column::Kind::number ? widths[i] - folded[line].size() : 0),
                           ' ');
        lines[line] += folded[line];
      }
      start += widths[i] + column_gap;
    }
    for (const std::string& line : lines) text += line + '\n';
  }
  return text;
}

}  // namespace hnstune::cli
