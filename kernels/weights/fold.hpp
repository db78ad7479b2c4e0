// Chooses the rows that sort a code's columns into classes of even size.
#pragma once

#include "kernels/weights/basis.hpp"

namespace hnstune::weights {

struct Fold {
  std::vector<Row> rows;                     ///< the inner rows in a new basis, with the fold rows first
  std::vector<std::vector<size_t>> classes;  ///< the columns of each

  [[nodiscard]] size_t largest_class() const;
};

/// Searches the span of the inner rows for `depth` rows that leave at most `capacity` columns in a class.
Fold choose_fold(const Basis& basis, size_t depth, size_t capacity);

}  // namespace hnstune::weights
