// The arguments of a recorded launch, as a spec has them.
#pragma once

#include <set>

#include "core/capture/record.hpp"
#include "spec/draft/types.hpp"

namespace hnstune::spec {

/// What a record cannot tell of the outputs, and only a run shows.
struct OutputGuess {
  std::set<std::string> written_whole, unordered;  ///< by name
};

struct CapturedArguments {
  Line listed = Line::array(), references = Line::array();
  Line passed;  ///< the launch's own list; null if that is all of them in order
  std::vector<std::string> outputs;
  std::vector<std::string> unchanged;  ///< by the launch, though the kernel may write them
  /// The name that each of the record's data files is to have, and further files with their contents.
  std::map<std::string, std::string> renamed, written;
};

/// `typed` is empty where the compiler has not told. `group` is the rule for the items of a work-group, if it varies.
/// Refuses what a spec cannot hold, with a clause.
CapturedArguments captured_arguments(const capture::Record& record, const std::vector<Typed>& typed, const Rule& group,
                                     const OutputGuess& guess);

}  // namespace hnstune::spec
