// Undoes an unfinished transaction in a copy of a database, for readers that may not let SQLite undo it in the file.
#pragma once

#include <cstddef>
#include <functional>
#include <istream>
#include <string_view>

namespace hnstune {

/// Hands `restore` the pages to write back into a database of `size` bytes, and returns the size that it had before.
/// `journal` is a rollback journal as https://www.sqlite.org/fileformat2.html#the_rollback_journal describes it.
size_t roll_back(std::istream& journal, size_t size,
                 const std::function<void(size_t offset, std::string_view page)>& restore);

}  // namespace hnstune
