// A user's kernel source with its headers written into it, and what can be told from its words.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/plan.hpp"

namespace hnstune::spec {

constexpr size_t max_source_bytes = 16 << 20;

struct SourceFile {
  std::shared_ptr<const Source> source;
  std::string hashed;  ///< changes with the file and with every header that it may reach
  std::string code;    ///< of all of those, without comments
  std::string digest;  ///< the `source_digest` of the file alone
};

/// One text covers the headers in the hash, and in the caches of drivers that look only at the main file. A header is
/// sought beside the file that names it, then in `folders`; one that is not found fails the build if its line is
/// reached. One that a macro names is left to the compiler, and `hints` is further text that may hold its name.
SourceFile read_source(const std::filesystem::path& file, const std::vector<std::filesystem::path>& folders,
                       const std::string& hints);

/// With spaces in their place, so that all else stays where it is.
std::string without_comments(std::string_view text);
/// As far as the text tells, with no macro expanded.
std::vector<std::string> kernel_names(std::string_view code);
/// Whether code mentions the macro, or could paste its name together.
bool may_use(std::string_view code, std::string_view macro);
/// Whether code has a #define of it outside every #if.
bool always_defines(std::string_view code, std::string_view macro);
/// The words of a preprocessor line after its #; none for another line.
std::vector<std::string_view> directive_words(std::string_view line);

}  // namespace hnstune::spec
