// Takes a data frame's header off a matrix, and the columns that label its rows.
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "formats/matrix_text.hpp"
#include "formats/text_cells.hpp"

namespace hnstune {
namespace {

/// As pandas and R head an index.
bool is_index_heading(std::string_view cell) {
  return is_among(cell, {"", "index", "level_0"}) || cell.starts_with("unnamed");
}

/// As people do too.
bool may_head_labels(std::string_view cell) {
  return is_index_heading(cell) || is_among(cell, {"idx", "id", "row", "no", "nr", "name", "label"});
}

/// Such as "a" or "v12", and unlike the words of a title.
bool is_column_name(std::string_view cell) {
  return has_letter(cell) && (cell.size() == 1 || hamming::made_of(cell.substr(cell.size() - 1), "0123456789"));
}

/// Whether cells count up from 0 or 1.
bool count_up(const Words& cells) {
  const double start = !cells.empty() && parse_number<double>(cells[0]) == 1 ? 1 : 0;
  for (size_t i = 0; i < cells.size(); ++i) {
    const bool is_bit_string = cells[i].starts_with("00") || cells[i].starts_with("01");
    if (is_bit_string || parse_number<double>(cells[i]) != start + static_cast<double>(i)) return false;
  }
  return true;
}

class Frame {
 public:
  Frame(MatrixText& text, size_t first) : text_(text), first_(first) {
    for (const char separator : {';', '\t', ','}) {
      if (text.lines[first].find(separator) != std::string::npos) separator_ = separator;
    }
  }

  void strip() {
    find_header();
    if (first_ == text_.lines.size()) return;
    const size_t width = cells(first_).size();
    const Words header = header_ ? cells(*header_, width) : Words{};
    Words names = header;
    std::erase_if(names, may_head_labels);
    const bool names_columns = !names.empty() && (count_up(names) || std::ranges::all_of(names, is_column_name));
    if (names_columns && separator_ != ' ' && header.size() > width && width > 1)
      text_.reject(first_, "this row has {} cells, but the header has {}; fill in the empty ones", width,
                   header.size());

    std::vector<bool> is_label(width);
    // A spreadsheet pads a title with empty cells.
    if (header.size() == width && (names_columns || (separator_ != ' ' && names.size() > 1))) {
      for (size_t c = 0; c < width; ++c) is_label[c] = may_head_labels(header[c]) && holds_labels(c, header[c]);
    } else if (names_columns && header.size() + 1 == width && width > 2) {
      // R and a printed frame leave the index without a cell in the header.
      is_label[0] = holds_labels(0, "row");
    }
    if (std::ranges::count(is_label, true) == 0 && width > 1) is_label[0] = is_bare_index();
    const bool has_labels = std::ranges::count(is_label, true) > 0;
    if (header_ && (is_numbered_ || (has_labels && header.size() + 1 >= width))) text_.make_comment(*header_);
    for (size_t i = first_; has_labels && i < text_.lines.size(); i = row_from(i + 1)) drop_cells(i, is_label);
  }

 private:
  /// Without quotes, and without the empty ones that a spreadsheet pads with beyond `width`.
  [[nodiscard]] Words cells(size_t line, size_t width = 0) const {
    Words all;
    hamming::split_cells(text_.lines[line], separator_, all);
    for (std::string_view& cell : all) cell = trim(cell, "\"' ");
    while (all.size() > width && all.back().empty()) all.pop_back();
    return all;
  }

  [[nodiscard]] Words column(size_t place, size_t most = SIZE_MAX) const {
    Words all;
    for (size_t i = first_; i < text_.lines.size() && all.size() < most; i = row_from(i + 1))
      all.push_back(cells(i, place + 1).size() > place ? cells(i, place + 1)[place] : "");
    return all;
  }

  [[nodiscard]] size_t row_from(size_t line) const {
    while (line < text_.lines.size() && is_empty_row(text_.lines[line])) ++line;
    return line;
  }

  void find_header() {
    // It may be nothing but the columns' numbers. "0,1" is a row, unless it lacks the cell that the next has.
    const Words top = cells(first_);
    const auto numbers = std::ranges::find_if_not(top, may_head_labels);
    const size_t next = row_from(first_ + 1);
    const bool heads_an_index = numbers != top.begin() && next < text_.lines.size() && !cells(next)[0].empty();
    is_numbered_ = numbers != top.end() && count_up({numbers, top.end()}) && (!is_entry(top.back()) || heads_an_index);
    // A printed frame has no cell above its index.
    is_numbered_ = is_numbered_ && next < text_.lines.size() && cells(next).size() <= top.size() + 1;
    if (is_numbered_) {
      if (!heads_an_index && top.size() <= 3)
        text_.notes.push_back(text_.at(first_, "this line counts the columns, and is left out as their header"));
      header_ = std::exchange(first_, next);
      return;
    }
    // Rows with long labels pass for prose, so it is the nearest line above that is no such row.
    for (size_t line = first_; line-- > 0 && !header_;) {
      if (is_empty_row(text_.lines[line])) continue;
      const Words above = cells(line);
      const bool is_labelled_row = above.size() == top.size() && top.size() > 1 && !may_head_labels(above[0]) &&
                                   std::all_of(above.begin() + 1, above.end(), is_entry);
      is_labelled_row ? first_ = line : header_.emplace(line);
    }
  }

  /// A column of nothing but 0 and 1 must have an index's own heading, or else count the rows.
  bool holds_labels(size_t place, std::string_view heading) {
    const Words all = column(place);
    if (std::ranges::count(all, "") > 0) return false;
    if (!std::ranges::all_of(all, is_entry)) return true;
    if (is_index_heading(heading)) {
      if (!count_up(all))
        text_.notes.push_back(
            text_.at(first_, "column {} has only 0 and 1, but is left out, since it is headed as an index", place + 1));
      return true;
    }
    if (!count_up(all) || all == Words{"1"}) return false;
    note_index(place);
    return true;
  }

  /// Whether the first column counts the rows, though no heading says so. Three may be a ternary matrix's.
  bool is_bare_index() {
    const size_t fewest = header_ ? 3 : 4;
    if (const Words start = column(0, fewest); start.size() < fewest || !count_up(start) || !count_up(column(0)))
      return false;
    note_index(0);
    return true;
  }

  void note_index(size_t place) {
    text_.notes.push_back(text_.at(first_, "column {} counts the rows, and is left out as their index", place + 1));
  }

  void drop_cells(size_t line, const std::vector<bool>& is_label) {
    Words kept = cells(line);
    if (kept.size() != is_label.size())
      text_.reject(line, "this row has {} cells, but the first has {}; make all rows equally long", kept.size(),
                   is_label.size());
    for (size_t c = kept.size(); c-- > 0;) {
      if (is_label[c]) kept.erase(kept.begin() + static_cast<ptrdiff_t>(c));
    }
    text_.lines[line] = fmt::to_string(fmt::join(kept, ","));
  }

  MatrixText& text_;
  size_t first_;
  std::optional<size_t> header_;
  bool is_numbered_ = false;
  char separator_ = ' ';
};

}  // namespace

void strip_frame(MatrixText& text, size_t first_row) { Frame(text, first_row).strip(); }

}  // namespace hnstune
