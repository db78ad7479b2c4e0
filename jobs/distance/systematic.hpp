// A generator matrix that is the identity on an information set. Only its other columns are kept, so that a sum of w
// rows weighs w more than its vector does.
#pragma once

#include "jobs/distance/code.hpp"
#include "kernels/distance/blocks.hpp"

namespace hnstune::min_distance {

/// Rows, by their numbers.
using Picks = std::vector<uint32_t>;

struct Systematic {
  Systematic() = default;
  explicit Systematic(const Code& code);

  size_t length = 0;
  std::vector<uint32_t> information;  ///< the column in which each row alone has a one
  std::vector<uint32_t> redundancy;   ///< the column at each place of a vector. Columns of zeros are left out
  Form form;                          ///< the labels of a sum are zero just if it is a stabilizer
  std::vector<uint64_t> vectors;

  [[nodiscard]] size_t rows() const { return information.size(); }
  [[nodiscard]] const uint64_t* vector(size_t row) const { return &vectors[row * form.stride()]; }
  [[nodiscard]] bool has_one(size_t row, size_t place) const {
    return (vector(row)[place / 64] >> place % 64 & 1) != 0;
  }

  /// Exchanges a row's column for that of a place where it has a one.
  void pivot(size_t row, size_t place);
  void add_to(uint64_t* sum, size_t row) const { add_words(sum, vector(row), form.stride()); }
  [[nodiscard]] Row word(const Picks& picks) const;
  /// 4, 2 or 1: the largest that divides all weights.
  [[nodiscard]] size_t divisor() const;
};

}  // namespace hnstune::min_distance
