// A program's source, with the headers that it has at the moment of its build.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace hnstune::capture {

/// By the names under which they are included.
using Headers = std::map<std::string, std::string>;

struct Sources {
  std::string text;
  Headers headers;  ///< whose names stay within a folder; where one would not, the lines that include it are changed
  std::vector<std::string> options;  ///< without -I
  std::string obstacle;              ///< why there is no source
  uint64_t hash = 0;
};

/// `given` are headers that the program holds in memory.
Sources gather_sources(std::string text, const std::string& options, const Headers& given);
/// The parts of a linked program, as one.
Sources join_sources(const std::vector<Sources>& parts);

}  // namespace hnstune::capture
