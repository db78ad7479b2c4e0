// A compiler's options as words.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hnstune {

/// White space separates them outside double quotes, which stay.
inline std::vector<std::string> option_words(std::string_view text) {
  std::vector<std::string> words{""};
  bool quoted = false;
  for (const char c : text) {
    quoted = quoted != (c == '"');
    std::string_view(" \t\r\n").find(c) != std::string_view::npos && !quoted ? words.emplace_back() : words.back() += c;
  }
  std::erase(words, "");
  return words;
}

}  // namespace hnstune
