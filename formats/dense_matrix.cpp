// One tolerant reader for matrices that are written out in full: plain rows, CSV, and the bracketed forms of GAP,
// Magma, Sage, NumPy and MATLAB.
#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "core/text.hpp"
#include "formats/row_collector.hpp"

namespace hnstune {
namespace {

/// Of GAP, of pasted text and of LaTeX.
constexpr std::array<std::pair<std::string_view, std::string_view>, 7> spellings{
    {{"0*z(2)", "0"}, {"z(2)^0", "1"}, {"*z(2)", ""}, {"z(2)", "1"}, {"\xc2\xa0", " "}, {"\\\\", ""}, {"\\hline", ""}}};

void replace_text(std::string& text, std::string_view from, std::string_view to) {
  std::string result;
  size_t done = 0;
  for (size_t at = 0; (at = text.find(from, done)) != std::string::npos; done = at + from.size())
    result.append(text, done, at - done).append(to);
  if (done > 0) text = result.append(text, done);
}

class DenseReader {
 public:
  explicit DenseReader(MatrixText& text) : text_(text), lines_(text.lines), size_(strip_layout(text)), rows_(text) {}

  BitMatrix read() {
    for (size_t i = 0; i < lines_.size(); ++i) tidy(i);
    if (!has_bare_rows()) collect_bracketed_rows(text_, flat_line_.has_value(), rows_);
    if (rows_.count() == 0) read_lines();
    if (rows_.count() == 0 && size_) text_.reject(size_->line, "{} is no row of 0 and 1", excerpt(size_->text));
    BitMatrix matrix = rows_.finish();
    if (flat_line_ && matrix.rows.size() == 1) matrix = reshaped(matrix);
    if (size_) check_size(text_, *size_, matrix);
    return matrix;
  }

 private:
  /// Finds the sizes of a flat list, and turns GAP's field elements into digits.
  void tidy(size_t i) {
    std::string& line = lines_[i];
    if (!has_letter(line) && line.find('\\') == std::string::npos) return;
    for (const std::string_view field : {"gf(", "z(", "field(", "zmod(", "integers(", "integermodring(", "matrix("}) {
      for (size_t at = line.find(field); at != std::string::npos; at = line.find(field, at + 1)) {
        const std::string_view rest = std::string_view(line).substr(at + field.size(), 60);
        const auto sizes = split(rest.substr(0, rest.find('[')), " ,)!");  // Matrix(GF(2), rows, columns, [entries])
        if (sizes.size() < 2 || !parse_number<size_t>(sizes[1]) || !parse_number<size_t>(sizes.back())) continue;
        flat_line_ = i;
        if (sizes.size() == 3) flat_sizes_ = {*parse_number<size_t>(sizes[1]), *parse_number<size_t>(sizes[2])};
      }
    }
    if (line.find("reshape") != std::string::npos) flat_line_ = i;
    for (const auto& [from, to] : spellings) replace_text(line, from, to);
  }

  /// Whether a line of entries stands outside all brackets, which are then only citations or slips.
  [[nodiscard]] bool has_bare_rows() const {
    ptrdiff_t depth = 0;
    for (const std::string& line : lines_) {
      const bool only_entries =
          line.find_first_not_of("01. \t,;") == std::string::npos && line.find_first_of("01") != std::string::npos;
      if (depth <= 0 && only_entries) return true;
      for (const char c : line) depth += c == '[' || c == '{' ? 1 : c == ']' || c == '}' ? -1 : 0;
    }
    return false;
  }

  [[nodiscard]] bool has_rows_after(size_t line) const {
    return std::any_of(lines_.begin() + line, lines_.end(), [](const std::string& later) {
      return later.find_first_of("01") != std::string::npos && !is_prose(later);
    });
  }

  void read_lines() {
    for (size_t i = 0; i < lines_.size(); ++i) {
      const std::string_view line = trim(lines_[i], " \t,;()");
      // Below the rows, words are only safe to pass over if a size has told how many rows there are.
      const bool is_footer = size_ && std::ranges::count(size_->numbers, rows_.count()) > 0;
      if (is_prose(line) && (rows_.count() == 0 || is_footer)) {
        rows_.pass_over(i, line);
        continue;
      }
      if (is_prose(line) && has_rows_after(i)) {
        rows_.check_is_no_row(i, line);
        text_.reject_second_matrix(i);
      }
      if (line.find(',') != std::string_view::npos && line.find_first_of(";\t") != std::string_view::npos) {
        text_.reject(
            i, "commas and other separators are mixed, so a comma may be a decimal mark; write the entries as 0 and 1");
      }
      const Words cells = split(line, " ");
      if (cells.size() > 1 && std::ranges::all_of(cells, [](auto cell) { return is_among(cell, {"0,0", "1,0"}); }))
        text_.reject(i, "the commas seem to be decimal marks; write the entries as 0 and 1");
      for (const char* gap : {",,", ";;"}) {
        if (line.find(gap) != std::string_view::npos) text_.reject(i, "a cell is empty; write 0 or 1");
      }
      rows_.add_row({{i, line}});
    }
  }

  [[nodiscard]] BitMatrix reshaped(const BitMatrix& flat) const {
    const auto [rows, columns] = flat_sizes_;
    if (columns == 0 || flat.columns % columns != 0 || flat.columns / columns != rows) {
      text_.reject(
          *flat_line_,
          "a flat list of {} entries needs the matching numbers of rows and columns before it; or give each row its "
          "own brackets",
          flat.columns);
    }
    BitMatrix result = zero_matrix(rows, columns, text_.name);
    for (size_t i = 0; i < flat.columns; ++i) {
      if (bit(flat.rows[0], i)) flip(result.rows[i / columns], i % columns);
    }
    return result;
  }

  MatrixText& text_;
  std::vector<std::string>& lines_;
  std::optional<SizeLine> size_;
  RowCollector rows_;
  std::optional<size_t> flat_line_;  ///< where sizes are given for a flat list of entries
  std::pair<size_t, size_t> flat_sizes_;
};

}  // namespace

BitMatrix parse_dense_matrix(MatrixText& text) { return DenseReader(text).read(); }

}  // namespace hnstune
