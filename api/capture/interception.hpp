// How the layer gets into a program: through its loader, or through a stand-in for a loader that has no layers.
#pragma once

#include <map>
#include <optional>

#include "core/os/files.hpp"

namespace hnstune {

class Interception {
 public:
  /// `loader` is one to stand in for whatever it has; empty to find out.
  Interception(const std::string& program, const std::string& loader, int logbook);

  /// To be changed in the program's environment. They hold while this object lives.
  std::map<std::string, std::string> variables;
  std::string stood_in_for;  ///< empty if there is no stand-in

 private:
  PlainName libraries_;
};

}  // namespace hnstune
