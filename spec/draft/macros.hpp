// The macros that a source leaves open, and values with which it builds.
#pragma once

#include "opencl/session.hpp"
#include "spec/source.hpp"

namespace hnstune::spec {

struct OpenMacro {
  std::string name;
  std::vector<Value> values;  ///< the first is the default
  std::string reason;         ///< why it has these; empty where the user gave them
  bool is_unknown = false;    ///< the source gives no clue to its value
};

using OpenMacros = std::vector<OpenMacro>;

/// `given` are the user's NAME=VALUE. Refuses a source that builds with none of the values tried.
OpenMacros find_open_macros(Session& session, const SourceFile& file, const std::vector<std::string>& given);
/// With each macro's value at that position, or else its last.
std::string macro_options(const OpenMacros& macros, size_t position = 0);
/// Those that the source defines as a whole number, outside every #if.
std::map<std::string, int64_t> fixed_macros(const std::string& code);

}  // namespace hnstune::spec
