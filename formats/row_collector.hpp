// Collects the rows of a matrix that is written out in full, and sees to it that no row is lost or wrongly joined.
#pragma once

#include "formats/matrix_text.hpp"

namespace hnstune {

/// Stretches of text, each with its line.
using Pieces = std::vector<std::pair<size_t, std::string_view>>;

class RowCollector {
 public:
  explicit RowCollector(MatrixText& text) : text_(text) {}

  [[nodiscard]] size_t count() const { return matrix_.rows.size(); }
  void add_row(const Pieces& pieces);
  /// A title or a footer, which is held against the rows at the end.
  void pass_over(size_t line, std::string_view words) { passed_over_.emplace_back(line, words); }
  void check_is_no_row(size_t line, std::string_view text) const;
  /// Refuses a text without rows.
  BitMatrix finish();

 private:
  void add_entries(size_t line, std::string_view piece, std::vector<bool>& bits) const;
  void check_gap(size_t next_row);
  [[nodiscard]] bool has_slips(const std::vector<std::string_view>& words) const;
  void note_gaps();

  MatrixText& text_;
  BitMatrix matrix_;
  Pieces passed_over_;
  size_t first_line_ = 0, last_line_ = 0;  ///< of the rows so far
  std::vector<size_t> gaps_;               ///< the lines at which they break off
  size_t halved_rows_ = 0;                 ///< with one bar, in the middle
};

/// Rows are the innermost brackets, or the lines within a single pair unless that `is_flat`.
void collect_bracketed_rows(MatrixText& text, bool is_flat, RowCollector& rows);

}  // namespace hnstune
