#include "formats/bit_matrix.hpp"

#include <algorithm>
#include <bit>

namespace hnstune {

size_t leading_column(const Row& row) {
  size_t word = 0;
  while (word < row.size() && row[word] == 0) ++word;
  return word == row.size() ? SIZE_MAX : 64 * word + std::countr_zero(row[word]);
}

Row ones_row(size_t columns) {
  Row row = zero_row(columns);
  for (size_t column = 0; column < columns; ++column) flip(row, column);
  return row;
}

size_t weight(const Row& row) {
  size_t ones = 0;
  for (const uint64_t word : row) ones += std::popcount(word);
  return ones;
}

bool is_orthogonal(const Row& a, const Row& b) {
  uint64_t shared = 0;
  for (size_t i = 0; i < a.size(); ++i) shared ^= a[i] & b[i];
  return std::popcount(shared) % 2 == 0;
}

Row support(const BitMatrix& matrix) {
  Row used = zero_row(matrix.columns);
  for (const Row& row : matrix.rows) {
    for (size_t i = 0; i < row.size(); ++i) used[i] |= row[i];
  }
  return used;
}

bool spans(const BitMatrix& echelon, Row word) {
  for (const Row& row : echelon.rows) {
    if (bit(word, leading_column(row))) add_row(word, row);
  }
  return weight(word) == 0;
}

BitMatrix reduced(const BitMatrix& matrix, size_t most_rank) {
  std::vector<std::pair<size_t, Row>> by_pivot;
  // A row is zero before its pivot.
  const auto clear = [](Row& row, const std::pair<size_t, Row>& other) {
    const size_t word = other.first / 64;
    if (bit(row, other.first)) add_words(&row[word], &other.second[word], row.size() - word);
  };
  for (Row row : matrix.rows) {
    for (const auto& other : by_pivot) clear(row, other);
    if (const size_t pivot = leading_column(row); pivot != SIZE_MAX) by_pivot.emplace_back(pivot, std::move(row));
    if (by_pivot.size() == most_rank) break;
  }
  std::ranges::sort(by_pivot);
  for (size_t i = by_pivot.size(); i-- > 0;) {
    for (size_t later = i + 1; later < by_pivot.size(); ++later) clear(by_pivot[i].second, by_pivot[later]);
  }
  BitMatrix echelon{matrix.columns, {}};
  for (auto& entry : by_pivot) echelon.rows.push_back(std::move(entry.second));
  return echelon;
}

BitMatrix dual(const BitMatrix& echelon) {
  std::vector<size_t> pivots;
  pivots.reserve(echelon.rows.size());
  for (const Row& row : echelon.rows) pivots.push_back(leading_column(row));
  BitMatrix result{echelon.columns, {}};
  for (size_t column = 0; column < echelon.columns; ++column) {
    if (std::binary_search(pivots.begin(), pivots.end(), column)) continue;
    Row& row = result.rows.emplace_back(zero_row(echelon.columns));
    flip(row, column);
    for (size_t i = 0; i < pivots.size(); ++i) {
      if (bit(echelon.rows[i], column)) flip(row, pivots[i]);
    }
  }
  return result;
}

}  // namespace hnstune
