// Tells from the first lines of a text which of its columns hold the vectors and their ids.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/vector_file.hpp"

namespace hnstune::hamming {

enum class Digits { hex, decimal, bits, spaced_bits };

/// What stands between cells and around them.
constexpr std::string_view cell_padding = " \t,;\"";

struct TextLayout {
  Digits digits = Digits::hex;
  size_t width = 0;      ///< the digits of a vector
  char separator = ' ';  ///< a run of blanks counts as one
  size_t column = 0;
  bool last = false;                ///< the column is the last, however many there are
  std::optional<size_t> id_column;  ///< without one, the id is all that stands beside the vector
  bool has_ids = false;
  size_t first_line = 0;  ///< below any title and header
  std::vector<std::string> notes;
};

struct NumberedLine {
  size_t number;
  std::string text;
};

/// Nothing if no column holds hashes or strings of bits. Strings of bits with no ids count only with `bare_bits`.
/// Refuses what could be read in two ways.
std::optional<TextLayout> find_hashes(const std::vector<NumberedLine>& lines, const std::string& name,
                                      const Reading& reading, bool bare_bits);
/// Nothing unless the lines are just rows such as "0 1 1", perhaps below a title.
std::optional<TextLayout> find_spaced_bits(const std::vector<NumberedLine>& lines);

/// Without the blanks around them. A quoted cell keeps its quotes, and may hold the separator.
void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells);
/// A cell without quotes and 0x.
std::string_view digits_of(std::string_view cell);
/// Whether a line is empty or a comment. A spreadsheet's #N/A is neither, nor is an id such as #12 beside a hash.
bool is_blank_or_comment(std::string_view line, bool id_comes_first);

}  // namespace hnstune::hamming
