#include "formats/matrix_text.hpp"

#include <algorithm>
#include <cctype>

#include "core/text.hpp"

namespace hnstune {

bool is_among(std::string_view word, std::initializer_list<std::string_view> list) {
  return std::ranges::count(list, word) > 0;
}

bool has_any(const Words& words, std::initializer_list<std::string_view> list) {
  return std::ranges::find_first_of(words, list) != words.end();
}

bool is_empty_row(std::string_view line) { return line.find_first_not_of(cell_separators) == std::string_view::npos; }

bool has_letter(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return (c >= 'a' && c <= 'z') || c > 127; });
}

bool is_prose(std::string_view text) {
  if (!has_letter(text)) return false;
  size_t entries = 0;
  size_t others = 0;
  for (const std::string_view word : split(text, cell_separators)) {
    const size_t digits = entry_of(word) ? word.size() : std::ranges::count(word, '0') + std::ranges::count(word, '1');
    entries += digits;
    others += has_letter(word) && !parse_number<double>(word) ? word.size() - digits : 0;
  }
  return others > 0 && 2 * others >= entries;
}

Words words_of(std::string_view line) {
  const auto kind = [](unsigned char c) { return std::isalpha(c) != 0 ? 'a' : std::isdigit(c) != 0 ? '0' : '?'; };
  constexpr std::string_view double_struck_f = "\U0001d53d", subscript = "\xe2\x82", digits = "0123456789";
  Words words;
  for (size_t at = 0, end = 0; at < line.size(); at = end) {
    const std::string_view rest = line.substr(at);
    for (end = at + 1; kind(line[at]) != '?' && end < line.size() && kind(line[end]) == kind(line[at]);) ++end;
    if (rest.starts_with("//")) ++end;
    if (rest.starts_with(double_struck_f)) words.emplace_back("f");
    if (rest.starts_with(subscript) && rest.size() > 2 && static_cast<uint8_t>(rest[2] ^ 0x80) < digits.size())
      words.insert(words.end(), {"_", digits.substr(rest[2] & 15, 1)});
    if (kind(line[at]) != '?' || std::string_view("()[]=^*/_#%").find(line[at]) != std::string_view::npos)
      words.push_back(line.substr(at, end - at));
  }
  return words;
}

}  // namespace hnstune
