// Tells from the first lines of a text which of its columns hold the vectors and their ids.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/vector_file.hpp"

namespace hnstune::hamming {

enum class Digits { hex, decimal, bits, spaced_bits, bit_columns };

struct TextLayout {
  Digits digits = Digits::hex;
  size_t width = 0;      ///< the digits of a vector
  char separator = ' ';  ///< a run of blanks counts as one
  size_t column = 0;
  bool last = false;                ///< the column is the last, however many there are
  std::optional<size_t> id_column;  ///< without one, the id is all that stands beside the vector
  bool has_ids = false, has_asked_ids = false;
  size_t first_line = 0;  ///< below any title and header
  size_t cells = 0;       ///< of a row, where each bit has a column
  std::vector<std::string> notes;
};

struct NumberedLine {
  size_t number;
  std::string text;
};

/// Nothing if no column holds hashes or strings of bits. Strings of bits with no ids count only with `bare_bits`.
/// Refuses what could be read in two ways.
std::optional<TextLayout> find_hashes(const std::vector<NumberedLine>& lines, const std::string& name,
                                      const Reading& reading, const VectorFile* set, bool bare_bits);
/// Nothing unless the lines are a header, and rows in which neighbouring columns hold a bit each.
std::optional<TextLayout> find_bit_columns(const std::vector<NumberedLine>& lines, const std::string& name,
                                           const Reading& reading);
/// Nothing unless the lines are just rows such as "0 1 1", perhaps below a title.
std::optional<TextLayout> find_spaced_bits(const std::vector<NumberedLine>& lines);

}  // namespace hnstune::hamming
