// A matrix's text, and the stages that read it.
#pragma once

#include <utility>

#include "core/error.hpp"
#include "formats/matrix_file.hpp"

namespace hnstune {

constexpr std::string_view cell_separators = " \t,;|&\"'";

/// In lower case. Stages empty the lines that they have dealt with, so that the others keep their numbers.
struct MatrixText {
  std::string name;
  MatrixReading reading;
  std::vector<std::string> lines;
  std::vector<std::string> comments;  ///< of each line, once they are taken off
  std::vector<bool> is_layout;        ///< of each line: it was emptied as a rule or a continuation
  std::vector<std::string> notes;
  size_t first_row = 0;    ///< its line, once the matrix is read
  bool is_halved = false;  ///< each row has one bar, in the middle

  void make_comment(size_t line) { comments[line].insert(0, std::exchange(lines[line], "")); }

  template <class... Args>
  [[nodiscard]] std::string at(size_t line, fmt::format_string<Args...> remark, Args&&... args) const {
    return fmt::format("{}, line {}: {}.", name, line + 1, fmt::format(remark, std::forward<Args>(args)...));
  }
  template <class... Args>
  [[noreturn]] void reject(size_t line, fmt::format_string<Args...> problem, Args&&... args) const {
    refuse("{}", at(line, problem, std::forward<Args>(args)...));
  }
  [[noreturn]] void reject_second_matrix(size_t line) const {
    reject(line, "a second matrix starts here; give each its own file, since one command takes many");
  }
};

using Words = std::vector<std::string_view>;

bool is_among(std::string_view word, std::initializer_list<std::string_view> list);
bool has_any(const Words& words, std::initializer_list<std::string_view> list);
inline bool is_entry(std::string_view word) { return entry_of(word).has_value(); }
bool is_empty_row(std::string_view line);
bool has_letter(std::string_view text);
/// Words with few digits among them are a title or a header. A row with a typing slip is mostly entries, and is not.
bool is_prose(std::string_view text);
/// Runs of letters, runs of digits, and the signs that declarations use. "gf3" is "gf" and "3", and ":=" is "=".
Words words_of(std::string_view line);

// What the words say.
constexpr std::string_view perhaps_parity_check =
    "this suggests a parity-check matrix, but it is read as a generator matrix; give --parity-check, or --generator to "
    "be sure";
void require_binary_field(MatrixText& text);
void read_titles(MatrixText& text, MatrixFile& file);

// What tools print around the rows.
/// A line above the rows that gives their size.
struct SizeLine {
  size_t line = 0;
  std::string text;
  std::vector<uint64_t> numbers;
};
/// Leaves only rows and titles.
std::optional<SizeLine> strip_layout(MatrixText& text);
void strip_frame(MatrixText& text, size_t first_row);
void check_size(MatrixText& text, const SizeLine& size, const BitMatrix& matrix);

// The forms.
BitMatrix parse_dense_matrix(MatrixText& text);
BitMatrix parse_matrix_market(MatrixText& text);
bool looks_like_alist(const MatrixText& text);
BitMatrix parse_alist(const MatrixText& text);

}  // namespace hnstune
