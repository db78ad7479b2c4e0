// Finds the keys of a spec that have no effect, by the published schema.
#pragma once

#include <set>

#include "spec/field.hpp"

namespace hnstune::spec {

/// A sentence for each key that hnstune does not use. Refuses one in a step or a Check, where it would change what is
/// run or let a wrong result pass.
std::vector<std::string> ignored_keys(const Field& root);
/// The same for the first keys that an object of this valid JSON has twice. `root` starts their paths.
std::set<std::string> repeated_keys(const std::string& text, const std::string& root);

/// Runs `body`. Since a mistyped key may be why it refuses a spec, the warnings that ask of one are added.
template <class Body>
auto with_hints(const std::vector<std::string>& warnings, const Body& body) {
  try {
    return body();
  } catch (const Error& error) {
    std::string sentences = error.what();
    for (const std::string& warning : warnings) sentences += warning.ends_with('?') ? " " + warning : "";
    throw Error(error.status(), sentences);
  }
}

}  // namespace hnstune::spec
