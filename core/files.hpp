// Reading whole files, and writing files that appear complete or not at all.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "core/os/files.hpp"

namespace hnstune {

std::ifstream open_input(const std::filesystem::path& path);
/// The contents of a file, or of standard input for "-", unpacked if gzipped. Refuses more than `limit` bytes.
std::string read_file(const std::filesystem::path& path, size_t limit);
void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace hnstune
