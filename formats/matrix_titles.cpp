// Holds a matrix against the titles and comments above it, which may say what kind it is and how large.
#include <algorithm>

#include "core/text.hpp"
#include "formats/matrix_text.hpp"

namespace hnstune {
namespace {

/// Whether each two rows of [X|Z] commute. Of a large matrix the first rows tell.
bool is_symplectic(const BitMatrix& matrix) {
  constexpr size_t most_rows = 256;
  const size_t qubits = matrix.columns / 2;
  for (size_t i = 0; i < std::min(matrix.rows.size(), most_rows); ++i) {
    Row swapped = zero_row(matrix.columns);
    for (size_t column = 0; column < matrix.columns; ++column) {
      if (bit(matrix.rows[i], column)) flip(swapped, (column + qubits) % matrix.columns);
    }
    if (!std::ranges::all_of(matrix.rows, [&](const Row& row) { return is_orthogonal(row, swapped); })) return false;
  }
  return matrix.columns % 2 == 0;
}

class TitleReader {
 public:
  TitleReader(MatrixText& text, MatrixFile& file) : text_(text), file_(file) {}

  void read() {
    for (line_ = 0; line_ <= text_.first_row; ++line_) {
      const std::string title = text_.lines[line_] + ' ' + text_.comments[line_];
      if (!has_letter(title) && text_.comments[line_].empty()) continue;
      words_ = words_of(title);
      std::erase(words_, "_");
      read_kind();
      for (size_t at = 0; at < words_.size(); ++at) read_size(at);
      const bool has_bar = title.find("x|z") != std::string::npos || title.find("c|c") != std::string::npos;
      const bool heads_halves = std::ranges::count(words_, "x") > 1 && std::ranges::count(words_, "z") > 1;
      speaks_of_qubits_ =
          speaks_of_qubits_ || has_bar || heads_halves || has_any(words_, {"stabilizer", "stabiliser", "symplectic"});
      if (has_any(words_, {"i"}) && title.find('|') != std::string::npos && word(words_.size() - 1) == "=" &&
          is_among(word(words_.size() - 2), {"p", "a"}))
        text_.notes.push_back(
            text_.at(line_, "this seems to be only one block of the matrix, but it is read as the whole"));
    }
    conclude();
  }

 private:
  [[nodiscard]] std::string_view word(size_t at) const { return at < words_.size() ? words_[at] : ""; }
  [[nodiscard]] size_t number(size_t at) const { return parse_number<size_t>(word(at)).value_or(0); }

  [[nodiscard]] bool names_check_matrix(size_t at) const {
    if (word(at).starts_with("paritycheckmat") || is_among(word(at), {"checkmat", "checkmatcode", "pcm"})) return true;
    if (word(at) == "parity") return word(at + (word(at + 1) == "check" ? 2 : 1)) == "matrix";
    return is_among(word(at), {"check", "paritycheck"}) && word(at + 1) == "matrix" &&
           std::none_of(words_.begin(), words_.begin() + at, has_letter);
  }

  void read_kind() {
    // After these, a sentence speaks of another matrix.
    const auto turns_away = [](auto w) {
      return is_among(w, {"of", "from", "not", "no", "so", "to", "see", "with", "by", "its", "and"});
    };
    for (size_t at = 0; at < words_.size(); ++at) {
      if (!names_check_matrix(at)) continue;
      (std::any_of(words_.begin(), words_.begin() + at, turns_away) ? mention_ : title_) = line_;
    }
    if (has_any(words_, {"h", "hx", "hz", "ldpc"}) ||
        (has_any(words_, {"parity"}) && has_any(words_, {"check", "checks"})))
      hint_ = line_;
    names_generator_ = names_generator_ || has_any(words_, {"g"}) ||
                       std::ranges::any_of(words_, [](auto w) { return w.starts_with("generat") && w != "generated"; });
    names_dual_ = names_dual_ || (has_any(words_, {"dual"}) && !has_any(words_, {"self"}));
  }

  /// "[7, 4, 3]", "k = 4", "4 x 7" or "rows: 4".
  void read_size(size_t at) {
    const size_t rows = file_.matrix.rows.size();
    const size_t columns = file_.matrix.columns;
    const bool is_code_name = word(at) == "[" && word(at - 1) != "[" && number(at + 1) == columns && columns > 1;
    const size_t dimension = is_code_name || (word(at) == "k" && word(at + 1) == "=") ? number(at + 2) : 0;
    if (dimension > rows && dimension + rows == columns) too_few_ = line_;
    size_t announced = dimension > rows && dimension + rows != columns && dimension <= columns ? dimension : rows;
    if (word(at) == "x" && number(at + 1) == columns && number(at - 1) > 1 && word(at - 2) != "x")
      announced = number(at - 1);
    if (word(at) == "rows" && words_.size() == at + 2 && at <= 1 && number(at + 1) > 0) announced = number(at + 1);
    if (announced != rows)
      text_.notes.push_back(text_.at(line_, "this suggests {} rows, but the matrix has {}", announced, rows));
  }

  void conclude() {
    if ((text_.is_halved || speaks_of_qubits_) && is_symplectic(file_.matrix)) {
      text_.notes.push_back(text_.at(text_.first_row,
                                     "this looks like a quantum stabilizer matrix [X|Z], but is read as a classical "
                                     "code of length {}; for a CSS code give 'hnstune distance --css' its two blocks",
                                     file_.matrix.columns));
    }
    file_.parity_check = title_ && !names_generator_ && !names_dual_;
    if (file_.parity_check) {
      file_.parity_check_note =
          text_.at(*title_, "read as a parity-check matrix, as this says; --generator reads it otherwise");
      return;
    }
    for (const auto& line : {title_, too_few_, names_generator_ ? std::nullopt : mention_ ? mention_ : hint_}) {
      if (line) file_.parity_check_note = text_.at(*line, "{}", perhaps_parity_check);
    }
  }

  MatrixText& text_;
  MatrixFile& file_;
  size_t line_ = 0;
  Words words_;
  /// Lines that call it a parity-check matrix, speak of one, hint at one, or give more rows than a generator has here.
  std::optional<size_t> title_, mention_, hint_, too_few_;
  bool names_generator_ = false, names_dual_ = false, speaks_of_qubits_ = false;
};

}  // namespace

void read_titles(MatrixText& text, MatrixFile& file) { TitleReader(text, file).read(); }

}  // namespace hnstune
