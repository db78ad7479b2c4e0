// Rows of bits, and their linear algebra over GF(2).
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace hnstune {

/// Column c is bit c % 64 of word c / 64. Bits past the last column are zero.
using Row = std::vector<uint64_t>;

inline Row zero_row(size_t columns) { return Row((columns + 63) / 64); }
inline bool bit(const Row& row, size_t column) { return ((row[column / 64] >> column % 64) & 1) != 0; }
inline void flip(Row& row, size_t column) { row[column / 64] ^= uint64_t{1} << column % 64; }
Row ones_row(size_t columns);
/// In fours, which compilers turn into vectors at any level of optimisation.
inline void add_words(uint64_t* __restrict to, const uint64_t* __restrict other, size_t count) {
  for (; count >= 4; count -= 4, to += 4, other += 4) {
    for (size_t i = 0; i < 4; ++i) to[i] ^= other[i];
  }
  for (size_t i = 0; i < count; ++i) to[i] ^= other[i];
}
inline void add_row(Row& to, const Row& other) { add_words(to.data(), other.data(), to.size()); }
size_t weight(const Row& row);
/// SIZE_MAX for a row of zeros.
size_t leading_column(const Row& row);
bool is_orthogonal(const Row& a, const Row& b);

struct BitMatrix {
  size_t columns = 0;
  std::vector<Row> rows;
};

/// The columns that are not zero throughout.
Row support(const BitMatrix& matrix);
/// The reduced row echelon form without its zero rows: the same for any rows that span the same space. It passes over
/// the rows that follow the first `most_rank` independent ones.
BitMatrix reduced(const BitMatrix& matrix, size_t most_rank = SIZE_MAX);
/// Whether a word is a sum of rows of a reduced matrix.
bool spans(const BitMatrix& echelon, Row word);
/// A basis of the words orthogonal to a reduced matrix.
BitMatrix dual(const BitMatrix& echelon);

}  // namespace hnstune
