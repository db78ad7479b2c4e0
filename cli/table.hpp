// Tables for the terminal.
#pragma once

#include <string>
#include <vector>

namespace hnstune::cli {

struct Column {
  enum class Kind { text, number, folding };

  std::string title;
  Kind kind = Kind::text;
};

using Cells = std::vector<std::string>;

/// Leaves out columns that are empty. Folding ones give way, at spaces and commas, until it fits the terminal.
std::string table_text(const std::vector<Column>& columns, const std::vector<Cells>& rows);

}  // namespace hnstune::cli
