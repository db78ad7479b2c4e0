// Tells whether a text is a table with a column for each bit, as a data frame of fingerprints is saved.
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "core/text.hpp"
#include "formats/table.hpp"
#include "formats/text_cells.hpp"
#include "formats/text_layout.hpp"

namespace hnstune::hamming {
namespace {

bool is_bit(std::string_view cell) { return bit_in(cell).has_value(); }

/// A cell that is no bit among them is a slip, to be refused by its line.
bool holds_bits(const Table& table, size_t column) {
  const auto has_bit = [&](const Cells& cells) { return column < cells.size() && is_bit(cells[column]); };
  return 2 * std::ranges::count_if(table.records, has_bit) >= std::ssize(table.records);
}

std::vector<size_t> columns_of_bits(const Table& table) {
  std::vector<size_t> all;
  for (size_t column = 0; column < table.header.size(); ++column) {
    if (!table.is_headed_as_index(column) && table.heading(column) != "id" && holds_bits(table, column))
      all.push_back(column);
  }
  return all;
}

/// Where most columns of bits are numbered, as b0, b1 and b2 are, those before and after them are labels.
std::span<const size_t> without_labels(const Table& table, std::span<const size_t> columns) {
  const auto is_numbered = [&](size_t column) {
    return std::isdigit(static_cast<unsigned char>(table.heading(column).back())) != 0;
  };
  if (2 * std::ranges::count_if(columns, is_numbered) <= std::ssize(columns)) return columns;
  return {std::ranges::find_if(columns, is_numbered),
          std::find_if(columns.rbegin(), columns.rend(), is_numbered).base()};
}

}  // namespace

std::optional<TextLayout> find_bit_columns(const std::vector<NumberedLine>& lines, const std::string& name,
                                           const Reading& reading) {
  std::vector<Cells> rows(lines.size());
  for (const char separator : {'\t', ';', ','}) {
    for (size_t i = 0; i < lines.size(); ++i) split_cells(lines[i].text, separator, rows[i]);
    // A spreadsheet pads a title with empty cells.
    const auto header = std::ranges::find_if(rows, [&](const Cells& cells) {
      return cells.size() == rows.back().size() && 2 * std::ranges::count(cells, "") < std::ssize(cells);
    });
    const size_t first = header - rows.begin() + 1;
    // The header 0,1,2,3 starts as a row of bits does, and a row with one slip is no header.
    if (first >= rows.size() ||
        std::ranges::count_if(*header, is_bit) > std::min<ptrdiff_t>(2, std::ssize(*header) - 2))
      continue;
    const Table table(rows, first);
    const std::vector<size_t> all = columns_of_bits(table);
    const std::span<const size_t> numbered = without_labels(table, all);
    // A table of nothing but bits may be a matrix, as under the header x1,x2,x3,parity.
    const bool is_matrix = all.size() == header->size();
    const std::span<const size_t> bits = is_matrix ? std::span(all) : numbered;
    if (bits.size() < 2 || bits.back() - bits.front() >= bits.size() ||
        std::ranges::count_if(bits, [&](size_t column) { return !is_bit(table.header[column]); }) < 2)
      continue;
    TextLayout layout{Digits::bit_columns, bits.size(), separator, bits.front()};
    layout.cells = header->size();
    layout.id_column = table.id_column(bits.front(), bits.size(), reading.id_column);
    layout.has_ids = layout.id_column.has_value();
    layout.has_asked_ids = layout.has_ids && layout.id_column == table.column_headed(reading.id_column);
    layout.first_line = lines[first].number;
    Cells labels;
    for (const size_t column : all) {
      if (column < numbered.front() || column > numbered.back()) labels.push_back(table.header[column]);
    }
    if (!labels.empty()) {
      layout.notes.push_back(fmt::format("{}: the numbered columns were read as bits, and {} {}.", name,
                                         is_matrix ? "so was" : "not",
                                         excerpt(fmt::to_string(fmt::join(labels, ", ")))));
    }
    return layout;
  }
  return std::nullopt;
}

}  // namespace hnstune::hamming
