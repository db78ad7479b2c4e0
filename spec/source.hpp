// A user's kernel source with its headers written into it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace hnstune::spec {

constexpr size_t max_source_bytes = 16 << 20;

/// One text covers the headers in the hash, and in the caches of drivers that look only at the main file. A header is
/// sought beside the file that names it, then in `folders`; one that is not found fails the build if its line is
/// reached.
std::string read_source(const std::filesystem::path& file, const std::vector<std::filesystem::path>& folders);
bool mentions(const std::string& text, const std::string& identifier);

}  // namespace hnstune::spec
