// Writes a first spec for a kernel file, and tries it.
#pragma once

#include "api/workspace.hpp"

namespace hnstune {

struct InitOptions {
  std::string file, kernel, device = "0";
  std::string spec;  ///< empty for the kernel file's name, or the kernel's, with .json
  std::vector<std::string> defines, include_folders;
  bool force = false;  ///< an existing spec may be replaced
};

struct Initialized {
  std::string spec;
  std::vector<std::string> guesses;
  std::string obstacle;  ///< why its default configuration does not run; empty if it does
};

Initialized init(const Workspace& workspace, const InitOptions& options);

}  // namespace hnstune
