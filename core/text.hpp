// Small operations on strings.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hnstune {

std::string_view trim(std::string_view text, std::string_view junk = " \t\r\n");
std::string lower(std::string_view text);
/// The non-empty pieces between any of the separators.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = " \t");
bool is_identifier(std::string_view text);
/// The start of `text`, quoted and fit for an error message.
std::string excerpt(std::string_view text);
/// With escapes in place of the control characters that a terminal would obey. Line ends and tabs stay.
std::string printable(std::string_view text);
/// Quoted for a shell, if it needs that.
std::string shell_word(std::string_view text);
std::string first_line(const std::string& text);
/// Sixteen hexadecimal digits, the same on every machine.
std::string digest(std::string_view bytes);
/// The same for a source as any editor saves it, and simple enough for an exported header to repeat: 64-bit FNV-1a,
/// without a byte order mark and carriage returns.
std::string source_digest(std::string_view text);
/// "; did you mean 'Size'?" if one of `known` is a slip of the keys away from `word`; else empty.
std::string suggestion(std::string_view word, const std::vector<std::string>& known);
/// "2.81 G" for 2.81e9.
std::string with_prefix(double amount);
/// "1.5 MiB"
std::string bytes_text(int64_t bytes);
/// "350 us", "4.2 min", "12 years"
std::string duration_text(double seconds);

/// The number that the whole of `text` spells.
template <class T>
std::optional<T> parse_number(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace hnstune
