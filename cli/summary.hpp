// A result at a glance: the cells of the table that `tune` ends with and the report opens with.
#pragma once

#include "core/result.hpp"

namespace hnstune::cli {

struct Caveat {
  std::string label, meaning;
};

/// Why a result should not be taken at its face value.
std::vector<Caveat> caveats_of(const Result& result);
/// Of many settings, only those that are not the default's, and an ellipsis.
std::string winner_text(const Result& result);
inline constexpr std::string_view ellipsis = "...";
/// In bytes where nothing else is counted.
std::string headline_rate(const Result& result);
std::string speedup_text(const Result& result);
/// "64%", or "64%+" where the work is only an estimate from below.
std::string share_text(const Result& result);
/// "memory" for the memory bandwidth.
std::string ceiling_word(const std::string& ceiling);
/// What the marks and the labels in the cells of these results mean.
std::vector<Caveat> legend_for(const std::vector<Result>& results);
/// The same as lines below a table in the terminal.
std::string legend_text(const std::vector<Result>& results);

}  // namespace hnstune::cli
