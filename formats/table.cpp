#include "formats/table.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "formats/text_cells.hpp"

namespace hnstune::hamming {
namespace {

std::string_view cell_in(const Cells& cells, size_t column) {
  return column < cells.size() ? digits_of(cells[column]) : "";
}

}  // namespace

Table::Table(std::span<const Cells> rows, size_t first) : records(rows.subspan(first)) {
  if (first > 0 && rows[first - 1].size() == rows[first].size()) header = rows[first - 1];
}

std::string Table::heading(size_t column) const {
  return column < header.size() ? lower(trim(header[column], "\"' ")) : "";
}

std::optional<size_t> Table::column_headed(std::string_view name) const {
  for (size_t column = 0; column < header.size() && !name.empty(); ++column) {
    if (heading(column) == lower(name)) return column;
  }
  return std::nullopt;
}

bool Table::is_headed_as_index(size_t column) const {
  const std::string name = heading(column);
  return !header.empty() && (name.empty() || name == "index" || name == "level_0" || name.starts_with("unnamed"));
}

bool Table::is_index(size_t column) const {
  if (is_headed_as_index(column) &&
      (is_numeric(cell_in(records.front(), column)) || is_numeric(cell_in(records.back(), column))))
    return true;
  for (size_t row = 0; row < records.size(); ++row) {
    if (parse_number<size_t>(cell_in(records[row], column)) != row) return false;
  }
  return column == 0 && records[0].size() > 1;
}

std::optional<size_t> Table::id_column(size_t from, size_t count, const std::string& asked) const {
  const std::optional<size_t> named = column_headed(asked);
  const auto merit = [&](size_t column) {
    if (column == named) return 5;
    const std::string name = heading(column);
    if (name == "id") return 4;
    const auto is_fraction = [&](const Cells& cells) {
      return is_numeric(cell_in(cells, column)) && cell_in(cells, column).find('.') != std::string_view::npos;
    };
    if (std::ranges::all_of(records, [&](const Cells& cells) { return cell_in(cells, column).empty(); })) return 0;
    if (std::ranges::all_of(records, is_fraction)) return 1;
    return is_index(column) && !name.ends_with("id") ? 2 : 3;
  };
  std::optional<size_t> best;
  for (size_t column = 0; column < records[0].size(); ++column) {
    if ((column < from || column >= from + count) && merit(column) > (best ? merit(*best) : 0)) best = column;
  }
  return best;
}

}  // namespace hnstune::hamming
