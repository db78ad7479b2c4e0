// Finds the rows in the bracketed forms of GAP, Magma, Sage, NumPy and MATLAB.
#include <algorithm>
#include <cctype>

#include "core/text.hpp"
#include "formats/row_collector.hpp"

namespace hnstune {
namespace {

bool has_entry(std::string_view text) { return text.find_first_of("01") != std::string_view::npos; }

/// Words in brackets, or the parameters in a title such as "Hamming code [7,4]".
bool is_label(const Pieces& pieces, std::string_view line) {
  if (pieces.size() != 1) return false;
  const auto words = split(pieces[0].second, cell_separators);
  return is_prose(pieces[0].second) ||
         (!words.empty() && words.size() <= 3 && !entry_of(words[0]) && is_prose(line.substr(0, line.find('['))));
}

/// Only the rows are read, and nothing that a program does with them. `before` and `after` stand around them.
void check_statement(MatrixText& text, size_t line, std::string_view before, std::string_view after) {
  const Words closing = words_of(after);
  Words words = words_of(before);
  const size_t opening = words.size();
  words.insert(words.end(), closing.begin(), closing.end());
  const std::string_view next = trim(after, "]}) \t");
  bool is_changed =
      before.find('~') != std::string_view::npos || before.find("1 -") != std::string_view::npos ||
      (before.find('\'') == std::string_view::npos && (next.starts_with('\'') || next.starts_with(".'"))) ||
      next.starts_with('^') || (next.starts_with(".t") && words_of(next)[0] == "t");
  const auto argument = std::ranges::find_if(closing, [](auto word) { return parse_number<size_t>(word).has_value(); });
  for (size_t i = 0; i + 1 < words.size(); ++i) {
    const std::string_view call = words[i + 1] == "(" && has_letter(words[i]) ? words[i] : "";
    is_changed = is_changed || call.starts_with("transpose") || call.starts_with("identity") ||
                 is_among(call, {"eye", "hstack", "augment", "dual"}) || is_among(words[i], {"kernel", "nullspace"});
    // MATLAB's mod([...], 3) and gf([...], 2).
    if (is_among(call, {"mod", "gf"}) && i + 2 < opening && words[i + 2] == "[" && argument != closing.end() &&
        *argument != (call == "mod" ? "2" : "1"))
      text.reject(line, "this {}(...) makes another field than GF(2), which alone is supported", call);
    const bool is_harmless =
        call.empty() || call.ends_with("array") || call.ends_with("field") || call.ends_with("space") ||
        call.ends_with("matcode") ||
        is_among(call, {"matrix", "mat", "gf", "z", "zmod", "integers", "linearcode", "vector", "reshape", "tensor",
                        "astype", "logical", "sparse", "mod", "one", "dataframe", "code"});
    if (!is_harmless && !is_changed)
      text.notes.push_back(
          text.at(line, "the rows are read as they stand, and {} is not applied to them", excerpt(call)));
  }
  if (is_changed)
    text.reject(
        line,
        "these rows are transposed, extended or otherwise changed by the text around them; save the resulting matrix");
}

class BracketReader {
 public:
  BracketReader(MatrixText& text, RowCollector& collector) : text_(text), collector_(collector) {}

  void read(bool is_flat) {
    for (size_t i = 0; i < text_.lines.size(); ++i) read_line(i);
    if (!open_.empty()) text_.reject(open_.back(), "a bracket is never closed; the file may be cut short");
    if (text_.reading.is_code && !rows_.empty()) check_statement(text_, rows_[0][0].first, before_, after_);
    // One bracket around everything is MATLAB's form, in which a line end also ends a row.
    const bool by_lines = brackets_with_rows_ == 1 && !nested_ && !is_flat;
    for (const Pieces& row : rows_) {
      if (!by_lines) collector_.add_row(row);
      for (size_t i = 0; by_lines && i < row.size(); ++i) collector_.add_row({row[i]});
    }
  }

 private:
  void read_line(size_t i) {
    const std::string_view line = text_.lines[i];
    for (size_t from = 0, at = 0; at != std::string_view::npos; from = at + 1) {
      at = line.find_first_of(innermost_ ? "[]{};" : "[]{}", from);
      const std::string_view piece = line.substr(from, at - from);
      if (innermost_) {
        pieces_.emplace_back(i, piece);
      } else if (!open_.empty() && has_entry(piece)) {
        text_.reject(i, "entries stand outside the brackets of a row");
      }
      if (at == std::string_view::npos) break;
      if (line[at] == '[' || line[at] == '{') {
        if (open_.empty() && is_complete_ && has_entry(line.substr(at))) text_.reject_second_matrix(i);
        if (open_.empty()) is_named_ = has_letter(piece);
        open_.push_back(i);
        innermost_ = true;
      } else if (line[at] == ';') {
        add_row(line);
        has_several_rows_ = true;
      } else {
        close(line, at);
      }
      pieces_.clear();
    }
  }

  void add_row(std::string_view line) {
    if (rows_.empty()) {
      depth_ = open_.size();
      const auto [first, start] = pieces_[0];
      for (size_t i = open_[0]; i < first; ++i) before_ += text_.lines[i] + ' ';
      before_.append(text_.lines[first], 0, start.data() - text_.lines[first].data());
    }
    const bool is_apart =
        is_complete_ || open_.size() != depth_ || (depth_ > 1 && has_several_rows_ && brackets_with_rows_ > 0);
    if (text_.reading.is_code && is_apart &&
        std::ranges::any_of(pieces_, [](const auto& piece) { return has_entry(piece.second); }))
      text_.reject_second_matrix(open_.back());
    rows_.push_back(pieces_);
    const std::string_view last = pieces_.back().second;
    after_ = line.substr(last.data() + last.size() - line.data());
  }

  void close(std::string_view line, size_t at) {
    // As in "[7, 4, 3] Linear Code".
    const std::string_view after = trim(line.substr(at + 1, 40), " \t-");
    const bool in_sentence = open_.size() == 1 && !after.empty() &&
                             (std::isalpha(static_cast<unsigned char>(after[0])) != 0 || after[0] == ':');
    if (innermost_ && (in_sentence || (rows_.empty() && is_label(pieces_, line)))) {
      collector_.pass_over(pieces_.back().first, pieces_.back().second);
    } else if (innermost_) {
      add_row(line);
      if (open_.size() == 1 && text_.reading.is_code) check_is_same_matrix();
      ++brackets_with_rows_;
      nested_ = nested_ || open_.size() > 1;
    } else if (nested_ && open_.size() < depth_) {
      is_complete_ = true;
      after_ = line.substr(at);
    }
    if (!open_.empty()) open_.pop_back();
    innermost_ = has_several_rows_ = false;
  }

  /// Each row may have a name, or only the first. Magma wraps a long row over lines, but gives it no name.
  void check_is_same_matrix() {
    is_complete_ = has_several_rows_ || (is_named_ && pieces_.size() > 1);
    if (brackets_with_rows_ > 0 && (is_complete_ || (is_named_ && !was_named_)))
      text_.reject_second_matrix(open_.back());
    was_named_ = is_named_;
  }

  MatrixText& text_;
  RowCollector& collector_;
  std::vector<Pieces> rows_;
  Pieces pieces_;
  std::vector<size_t> open_;  ///< the lines of the brackets that are not closed yet
  std::string before_;
  std::string_view after_;
  size_t brackets_with_rows_ = 0, depth_ = 0;
  bool innermost_ = false, nested_ = false;
  bool is_complete_ = false;                   ///< a whole matrix has been read, and not just rows
  bool has_several_rows_ = false;              ///< in the present bracket, as in [1 0; 0 1]
  bool is_named_ = false, was_named_ = false;  ///< words stand before it, and before the last row's
};

}  // namespace

void collect_bracketed_rows(MatrixText& text, bool is_flat, RowCollector& rows) {
  BracketReader(text, rows).read(is_flat);
}

}  // namespace hnstune
