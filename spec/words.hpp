// Finding and replacing the names in sources, expressions and templates.
#pragma once

#include <functional>
#include <optional>

#include "core/value.hpp"

namespace hnstune::spec {

/// Where the identifier next stands as a whole word.
size_t find_word(std::string_view text, std::string_view identifier, size_t from = 0);
bool mentions(std::string_view text, std::string_view identifier);

/// A name in an expression, with the text around it.
struct Word {
  std::string name;
  std::string_view before, after;

  /// Whether it is indexed, iterated over, or given to a function of lists.
  [[nodiscard]] bool is_used_as_list() const;
};

/// With what `replacement` returns in place of each name outside quotes.
std::string replace_words(std::string_view expression,
                          const std::function<std::optional<std::string>(const Word&)>& replacement);

/// The names that stand in braces.
std::vector<std::string> placeholders(std::string_view text);
/// With its value in place of each {NAME} that `values` has.
std::string expand(std::string text, const Config& values);

}  // namespace hnstune::spec
