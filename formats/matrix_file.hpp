// Binary matrices in the forms in which tools and people save them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/bit_matrix.hpp"

namespace hnstune {

constexpr size_t max_matrix_columns = 1 << 20;
constexpr size_t max_matrix_bytes = 1 << 28;

struct MatrixReading {
  /// Then it must be a single matrix over GF(2). Otherwise its rows are just vectors, in however many groups.
  bool is_code = true;
  std::string alist;  ///< rows-first or columns-first, or empty for the sizes to tell
};

struct MatrixFile {
  BitMatrix matrix;
  bool parity_check = false;       ///< the format or a title says so
  std::string parity_check_note;   ///< a sentence on that, or on a mere hint of it
  std::vector<std::string> notes;  ///< on what else may have been meant otherwise
};

/// Tells the form by the contents. `name` is for messages, which also name the line.
MatrixFile parse_matrix(const std::string& bytes, const std::string& name, const MatrixReading& reading = {});

/// The bit that a word in lower case spells, such as 1, 1.0 or true.
std::optional<bool> entry_of(std::string_view word);

/// Refuses sizes past the limits, and an empty matrix.
BitMatrix zero_matrix(uint64_t rows, uint64_t columns, const std::string& name);

}  // namespace hnstune
