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
void add_row(Row& to, const Row& other);
size_t weight(const Row& row);

struct BitMatrix {
  size_t columns = 0;
  std::vector<Row> rows;
};

/// The reduced row echelon form without its zero rows: the same for any rows that span the same space.
BitMatrix reduced(const BitMatrix& matrix);
/// A basis of the words orthogonal to a reduced matrix.
BitMatrix dual(const BitMatrix& echelon);

}  // namespace hnstune
