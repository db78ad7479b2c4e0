// Undoes an unfinished transaction in a copy of a database, for readers that may not let SQLite undo it in the file.
#pragma once

#include <string_view>
#include <vector>

namespace hnstune {

/// `journal` is a rollback journal as https://www.sqlite.org/fileformat2.html#the_rollback_journal describes it.
void roll_back(std::vector<unsigned char>& database, std::string_view journal);

}  // namespace hnstune
