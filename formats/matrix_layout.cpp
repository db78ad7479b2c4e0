// Takes off what tools print around the rows of a matrix: comments, rules, sizes, headers, indices and wrapping.
#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "formats/matrix_text.hpp"
#include "formats/text_cells.hpp"

namespace hnstune {
namespace {

using hamming::made_of;
using Cells = std::vector<std::string_view>;

bool is_empty_row(std::string_view line) { return made_of(line, cell_separators); }

void join_continued_lines(MatrixText& text) {
  std::vector<std::string>& lines = text.lines;
  for (size_t i = 0; i < lines.size(); ++i) {
    std::string& line = lines[i];
    for (size_t next = i + 1; trim(line).ends_with('\\') && !trim(line).ends_with("\\\\") && next < lines.size();
         ++next) {
      line.resize(line.rfind('\\'));
      line += std::exchange(lines[next], "");
      text.is_layout[next] = true;
    }
  }
}

/// Sage's and Markdown's rules go. A bare one may stand between two matrices, and stays as a comment.
void take_comments_and_rules(MatrixText& text) {
  for (size_t i = 0; i < text.lines.size(); ++i) {
    std::string& line = text.lines[i];
    const size_t comment = std::min({line.find('#'), line.find('%'), line.find("//"), line.size()});
    for (const std::string_view error : {"#n/a", "#div/", "#value!", "#ref!", "#name?", "#num!", "#null!"}) {
      if (line.find(error, comment) != std::string::npos)
        text.reject(i, "a spreadsheet's error value stands in place of 0 or 1");
    }
    text.comments[i] = line.substr(comment);
    line.resize(comment);
    const std::string_view rest = trim(line, " \t,;");
    const bool is_rule =
        made_of(rest, "-=_*+|:[] ") && (rest.find("--") != std::string::npos || rest.find("==") != std::string::npos ||
                                        rest.find("-+") != std::string::npos);
    if (is_rule && made_of(rest, "-=_* ")) text.comments[i] = rest;
    if (is_rule || rest == ">>" || rest == "\\hline" || rest.starts_with("\\end{")) {
      line.clear();
      text.is_layout[i] = true;
    }
  }
}

/// "Columns 14 through 20", "Columns 14 and 15" or "Column 14": the first and the last.
std::optional<std::pair<size_t, size_t>> column_range(std::string_view line) {
  if (!trim(line).starts_with("column")) return std::nullopt;
  const Cells words = split(line, " \t:,;");
  if (words.size() != 2 && (words.size() != 4 || (words[2] != "through" && words[2] != "and" && words[2] != "to")))
    return std::nullopt;
  const auto first = parse_number<size_t>(words[1]);
  const auto last = parse_number<size_t>(words.back());
  return first && last ? std::optional(std::pair(*first, *last)) : std::nullopt;
}

/// MATLAB and Octave show a wide matrix in blocks of columns. Later blocks are appended to the rows of the first.
void join_column_blocks(MatrixText& text) {
  std::vector<size_t> rows;
  std::optional<size_t> heading;
  size_t columns = 0;
  size_t width = 0;
  size_t row = 0;
  const auto end_block = [&] {
    if (heading && row != rows.size())
      text.reject(*heading, "this block of columns has {} rows, but the first has {}", row, rows.size());
  };
  for (size_t i = 0; i < text.lines.size(); ++i) {
    std::string& line = text.lines[i];
    if (const auto range = column_range(line)) {
      end_block();
      if (heading && range->first == 1) text.reject_second_matrix(i);
      if (range->first != columns + 1)
        text.reject(i, "the block from column {} on is missing before this one", columns + 1);
      width = range->second - std::exchange(columns, range->second);
      heading = i;
      row = 0;
      line.clear();
    } else if (heading && !is_empty_row(line)) {
      if (is_prose(line) && row == rows.size() && row > 0) text.reject_second_matrix(i);
      if (split(line, cell_separators).size() != width)
        text.reject(i, "this row should have {} entries, as its heading says", width);
      if (width == columns) {
        rows.push_back(i);
      } else if (row < rows.size()) {
        text.lines[rows[row]] += ' ' + std::exchange(line, "");
      }
      ++row;
    }
  }
  end_block();
}

/// The first line that is no title, or the end.
size_t first_row(const MatrixText& text) {
  return std::ranges::find_if(text.lines,
                              [](const std::string& line) { return !is_empty_row(line) && !is_prose(line); }) -
         text.lines.begin();
}

/// Whether cells count up from 0 or 1.
bool count_up(const Cells& cells) {
  const size_t start = !cells.empty() && cells[0] == "1" ? 1 : 0;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (parse_number<size_t>(cells[i]) != start + i) return false;
  }
  return true;
}

/// Q-Extension's "? k n q name", or two or three numbers that cannot be entries.
std::optional<SizeLine> take_size_line(MatrixText& text) {
  std::optional<SizeLine> size;
  for (size_t i = 0, first = first_row(text); i < text.lines.size(); ++i) {
    const std::string_view line = trim(text.lines[i], " \t,;");
    const bool is_marked = line.starts_with('?');
    if (i > first && !size) break;
    if (line.empty() || (!is_marked && (line.size() > 40 || (i != first && !size)))) continue;
    Cells words = split(line, is_marked ? "? \t,;" : "x \t,;");
    if (is_marked) words.resize(3);
    std::vector<uint64_t> numbers;
    for (const std::string_view word : words) {
      if (const auto number = parse_number<uint64_t>(word); number && !word.starts_with('0'))
        numbers.push_back(*number);
    }
    if (numbers.size() != words.size() || numbers.size() < 2 || numbers.size() > 3 || std::ranges::max(numbers) < 2)
      continue;
    if (size) {
      if (is_marked || numbers.size() == size->numbers.size()) text.reject_second_matrix(i);
      continue;
    }
    if (is_marked && numbers[2] != 2) text.reject(i, "the field is GF({}), but only GF(2) is supported", numbers[2]);
    if (is_marked) numbers.pop_back();
    size = {i, std::string(line), numbers};
    text.lines[i].clear();
  }
  return size;
}

/// A data frame's header, and the columns at its left that label the rows.
class Frame {
 public:
  Frame(MatrixText& text, size_t first) : text_(text), first_(first) {
    const std::string& line = text.lines[first];
    for (const char separator : {';', '\t', ','}) {
      if (line.find(separator) != std::string::npos) separator_ = separator;
    }
  }

  void strip() {
    Cells header = cells(first_);
    // A header may be nothing but the columns' numbers. "0,1" is a row, unless it lacks the cell that the next has.
    const auto numbers = std::ranges::find_if_not(header, names_an_index);
    const size_t next = row_from(first_ + 1);
    const bool heads_an_index = numbers != header.begin() && next < text_.lines.size() && !cell(next, 0).empty();
    if (count_up({numbers, header.end()}) && (header.end() - numbers > 2 || header.back() == "2" || heads_an_index)) {
      header_line_ = std::exchange(first_, next);
    } else {
      find_header_above();
    }
    if (first_ == text_.lines.size()) return;
    header = header_line_ ? cells(*header_line_) : Cells{};
    const size_t width = cells(first_).size();
    size_t labels = 0;
    if (header.size() == width && std::ranges::count(header, "") < std::ssize(header) - (width > 2 ? 1 : 0))
      labels = std::ranges::find_if_not(header, names_an_index) - header.begin();
    // R and a printed frame leave the index without a cell in the header.
    const bool lacks_a_cell =
        header.size() + 1 == width && (count_up(header) || std::ranges::all_of(header, is_column_name));
    if (labels == 0 && width > 1) labels = has_bare_index(lacks_a_cell) ? 1 : 0;
    if (header_line_ && (labels > 0 || !is_prose(text_.lines[*header_line_]))) text_.lines[*header_line_].clear();
    for (size_t i = first_; labels > 0 && i < text_.lines.size(); i = row_from(i + 1)) drop_cells(i, labels);
  }

 private:
  static bool names_an_index(std::string_view cell) {
    for (const std::string_view name : {"", "index", "idx", "id", "row", "no", "nr", "name", "label", "level_0"}) {
      if (cell == name) return true;
    }
    return cell.starts_with("unnamed");
  }

  /// Such as "a" or "v12", and unlike the words of a title.
  static bool is_column_name(std::string_view cell) {
    return has_letter(cell) && (cell.size() == 1 || made_of(cell.substr(cell.size() - 1), "0123456789"));
  }

  /// Without quotes, and without the empty ones that a spreadsheet pads with.
  [[nodiscard]] Cells cells(size_t line) const {
    Cells all;
    hamming::split_cells(text_.lines[line], separator_, all);
    for (std::string_view& cell : all) cell = trim(cell, "\"' ");
    while (!all.empty() && all.back().empty()) all.pop_back();
    return all;
  }

  [[nodiscard]] std::string_view cell(size_t line, size_t column) const {
    const Cells all = cells(line);
    return column < all.size() ? all[column] : "";
  }

  [[nodiscard]] size_t row_from(size_t line) const {
    while (line < text_.lines.size() && is_empty_row(text_.lines[line])) ++line;
    return line;
  }

  /// Rows with long labels pass for prose, so the header is the highest of the lines above with as many cells.
  void find_header_above() {
    const size_t width = cells(first_).size();
    for (size_t line = first_; line-- > 0;) {
      if (is_empty_row(text_.lines[line])) continue;
      const Cells above = cells(line);
      const bool is_labelled_row =
          above.size() == width && width > 1 && !names_an_index(above[0]) &&
          std::all_of(above.begin() + 1, above.end(), [](auto c) { return entry_of(c).has_value(); });
      if (!is_labelled_row) {
        header_line_ = line;
        return;
      }
      first_ = line;
    }
  }

  /// Whether the first column counts the rows, though no heading says so. Two rows prove nothing by themselves.
  bool has_bare_index(bool lacks_a_cell) {
    Cells firsts;
    for (size_t i = first_; i < text_.lines.size(); i = row_from(i + 1)) {
      firsts.push_back(cell(i, 0));
      if (firsts.size() <= 3 && !count_up(firsts)) return false;
    }
    if (!count_up(firsts) || (!lacks_a_cell && firsts.size() < (header_line_ ? 3 : 4))) return false;
    if (!lacks_a_cell)
      text_.notes.push_back(text_.at(first_, "the first column counts the rows, and is left out as their index"));
    return true;
  }

  void drop_cells(size_t line, size_t count) {
    Cells all;
    hamming::split_cells(text_.lines[line], separator_, all);
    if (all.size() > count)
      text_.lines[line].erase(0, all[count].empty() ? 0 : all[count].data() - text_.lines[line].data());
  }

  MatrixText& text_;
  size_t first_;
  std::optional<size_t> header_line_;
  char separator_ = ' ';
};

}  // namespace

std::optional<SizeLine> strip_layout(MatrixText& text) {
  text.comments.resize(text.lines.size());
  text.is_layout.resize(text.lines.size());
  join_continued_lines(text);
  take_comments_and_rules(text);
  join_column_blocks(text);
  const auto has_bracket = [](const std::string& line) { return line.find_first_of("[{") != std::string::npos; };
  size_t first = first_row(text);
  // Short rows with long labels are all prose.
  while (first > 0 && (first == text.lines.size() || is_empty_row(text.lines[first]))) --first;
  if (text.reading.is_code && first < text.lines.size() && !is_empty_row(text.lines[first]) &&
      !has_bracket(text.lines[first]))
    Frame(text, first).strip();
  return take_size_line(text);
}

void check_size(MatrixText& text, const SizeLine& size, const BitMatrix& matrix) {
  std::vector<uint64_t> rest = size.numbers;
  const size_t k = matrix.rows.size();
  const size_t n = matrix.columns;
  const auto pair =
      std::ranges::adjacent_find(rest, [&](uint64_t a, uint64_t b) { return std::minmax(a, b) == std::minmax(k, n); });
  if (pair == rest.end() || (rest.size() == 3 && n == 3)) {
    text.reject(size.line, "{} is neither a row of 0 and 1, nor the size of the {} by {} matrix below it",
                excerpt(size.text), k, n);
  }
  const bool is_n_k_d = pair == rest.begin() && rest[0] > rest[1];
  rest.erase(pair, pair + 2);
  if (rest.empty() || rest[0] == 2) return;
  if (!is_n_k_d)
    text.reject(size.line, "the {} beside the size would be the field GF({}), but only GF(2) is supported", rest[0],
                rest[0]);
  text.notes.push_back(text.at(size.line, "the {} after n and k is taken for a distance, and not for the field GF({})",
                               rest[0], rest[0]));
}

}  // namespace hnstune
