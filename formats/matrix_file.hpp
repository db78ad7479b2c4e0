// Binary matrices in the forms in which tools and people save them.
#pragma once

#include <string>
#include <string_view>

#include "formats/bit_matrix.hpp"

namespace hnstune {

constexpr size_t max_matrix_columns = 1 << 20;
constexpr size_t max_matrix_bytes = 1 << 28;

struct MatrixFile {
  BitMatrix matrix;
  bool parity_check = false;  ///< the format says so
};

/// Tells the form by the contents. `name` is for messages, which also name the line.
MatrixFile parse_matrix(const std::string& bytes, const std::string& name);

/// The bit that a word in lower case spells, such as 1, 1.0 or true.
std::optional<bool> entry_of(std::string_view word);

// The forms. Lines count from 1.
using TextLines = std::vector<std::string>;
BitMatrix parse_dense_matrix(TextLines lines, const std::string& name);
BitMatrix parse_matrix_market(const TextLines& lines, const std::string& name);
bool looks_like_alist(const TextLines& lines);
BitMatrix parse_alist(const TextLines& lines, const std::string& name);

/// Refuses sizes past the limits, and an empty matrix.
BitMatrix zero_matrix(uint64_t rows, uint64_t columns, const std::string& name);

}  // namespace hnstune
