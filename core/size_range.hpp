// Ranges of sizes as users write them.
#pragma once

#include <vector>

#include "core/shape.hpp"

namespace hnstune {

inline constexpr size_t most_sizes_in_a_range = 64;

inline bool is_size_range(const std::string& text) { return text.find("..") != std::string::npos; }
/// A size in which some numbers are FIRST..LAST, which doubles, FIRST..LASTxFACTOR or FIRST..LAST+STEP. They all grow
/// together.
std::vector<Shape> parse_size_range(const std::string& text);

}  // namespace hnstune
