// The first rows of a table, and which of its columns name them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hnstune::hamming {

using Cells = std::vector<std::string_view>;

struct Table {
  /// The records start at `first`. The row above them is the header if it has as many cells.
  Table(std::span<const Cells> rows, size_t first);

  /// In lower case, and empty without a header.
  [[nodiscard]] std::string heading(size_t column) const;
  [[nodiscard]] std::optional<size_t> column_headed(std::string_view name) const;
  [[nodiscard]] bool is_headed_as_index(size_t column) const;
  /// Whether a column is a data frame's index: it has the heading of one, or counts the records from 0.
  [[nodiscard]] bool is_index(size_t column) const;
  /// The likeliest beside the vectors, which take `count` columns from `from`.
  [[nodiscard]] std::optional<size_t> id_column(size_t from, size_t count, const std::string& asked) const;

  std::span<const std::string_view> header;
  std::span<const Cells> records;
};

}  // namespace hnstune::hamming
