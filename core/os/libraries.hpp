// Which files the dynamic linker would load.
#pragma once

#include <filesystem>
#include <optional>

namespace hnstune::os {

/// The file that this name or path leads to in this process, if it is a library with that function.
std::optional<std::filesystem::path> library_with(const std::string& name, const char* function);
/// The first library whose name starts so, of those that a program would start with.
std::optional<std::filesystem::path> linked_library(const std::string& program, const std::string& start);

}  // namespace hnstune::os
