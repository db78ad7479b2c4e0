// A first spec for a kernel, from its signature and its text.
#pragma once

#include <filesystem>

#include "opencl/session.hpp"

namespace hnstune::spec {

struct DraftRequest {
  std::filesystem::path file;
  std::filesystem::path folder;  ///< in which the spec will be saved
  std::string kernel;            ///< empty if the file has only one
  std::vector<std::string> defines, include_folders;
};

struct Draft {
  std::string text;
  std::vector<std::string> guesses;  ///< a sentence each
};

Draft draft_spec(Session& session, const DraftRequest& request);

}  // namespace hnstune::spec
