// The schema's version, and the steps that lead to it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "db/sqlite.hpp"

namespace hnstune {

/// Zero for an empty file. Refuses, without touching it, a file of another program or of a newer version.
int64_t schema_version(const Connection& connection);
/// Runs the steps that the file lacks.
void migrate(const Connection& connection);
/// Adds the rows of the files: of all, or of none.
void merge_files(const Connection& connection, const std::vector<std::filesystem::path>& files);

}  // namespace hnstune
