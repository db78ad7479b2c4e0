// A file in TMPDIR that has no name there, so nothing is left however the process ends.
#pragma once

#include <istream>
#include <string>

#include "core/os/files.hpp"

namespace hnstune {

/// The rest of a stream, which this process and others can read by `path` while this object lives.
struct ScratchFile {
  /// `name` is the stream's, for messages.
  ScratchFile(std::istream& in, const std::string& name);

  Descriptor file;
  std::string path;
};

}  // namespace hnstune
