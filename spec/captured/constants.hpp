// The macros of a captured program that a spec can set in its place.
#pragma once

#include <string>
#include <vector>

#include "core/value.hpp"

namespace hnstune::spec {

struct Constants {
  std::vector<std::pair<std::string, Value>> macros;
  std::vector<std::string> other_options;
  std::string source;  ///< in which their definitions give way to an option

  /// Takes the -D options.
  Constants(const std::vector<std::string>& options, std::string text);
  /// Takes the definitions too that mean the same as an option. `headers` is the text of all that the source includes.
  void take_from_source(const std::string& headers);

  [[nodiscard]] bool has(std::string_view name) const;

 private:
  bool take(std::string_view name, std::string_view value);
};

}  // namespace hnstune::spec
