// A matrix's text, and the stages that read it.
#pragma once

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

// matrix_words.cpp: what titles, comments and declarations say.
bool has_letter(std::string_view text);
/// Words with few digits among them are a title or a header. A row with a typing slip is mostly entries, and is not.
bool is_prose(std::string_view text);
void require_binary_field(const MatrixText& text);
void find_parity_check_title(const MatrixText& text, MatrixFile& file);

// matrix_layout.cpp: what tools print around the rows.
/// A line above the rows that gives their size.
struct SizeLine {
  size_t line = 0;
  std::string text;
  std::vector<uint64_t> numbers;
};
/// Leaves only rows and titles.
std::optional<SizeLine> strip_layout(MatrixText& text);
void check_size(MatrixText& text, const SizeLine& size, const BitMatrix& matrix);

// The forms.
BitMatrix parse_dense_matrix(MatrixText& text);
BitMatrix parse_matrix_market(const MatrixText& text);
bool looks_like_alist(const MatrixText& text);
BitMatrix parse_alist(const MatrixText& text);

}  // namespace hnstune
