#include "core/text.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <numeric>

namespace hnstune {

std::string_view trim(std::string_view text, std::string_view junk) {
  const size_t first = text.find_first_not_of(junk);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(junk) - first + 1);
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (size_t at = text.find_first_not_of(separators); at != std::string_view::npos;) {
    const size_t end = text.find_first_of(separators, at);
    pieces.push_back(text.substr(at, end - at));
    at = text.find_first_not_of(separators, end);
  }
  return pieces;
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !std::isdigit(static_cast<unsigned char>(text[0])) &&
         std::all_of(text.begin(), text.end(), [](unsigned char c) { return std::isalnum(c) || c == '_'; });
}

std::string excerpt(std::string_view text) {
  std::string shown(text.substr(0, 40));
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char c) { return !std::isprint(c); }, '?');
  return "'" + shown + (text.size() > shown.size() ? "...'" : "'");
}

std::string printable(std::string_view text) {
  std::string shown;
  for (size_t i = 0; i < text.size(); ++i) {
    // In UTF-8, the controls from 0x80 to 0x9f follow the byte 0xc2.
    const bool high = text[i] == '\xc2' && i + 1 < text.size() && (text[i + 1] & 0xe0) == 0x80;
    const auto c = static_cast<unsigned char>(text[high ? ++i : i]);
    if (high || c == 0x7f || (c < ' ' && c != '\n' && c != '\t')) {
      shown += fmt::format("\\u{:04x}", c);
    } else {
      shown += static_cast<char>(c);
    }
  }
  return shown;
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-./").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return quoted + '\'';
}

std::string first_line(const std::string& text) {
  constexpr size_t longest = 400;
  const std::string line = text.substr(0, text.find('\n'));
  return line.size() > longest ? line.substr(0, longest) + "..." : line;
}

std::string digest(std::string_view bytes) { return fmt::format("{:016x}", XXH3_64bits(bytes.data(), bytes.size())); }

std::string source_digest(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const unsigned char c : text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0)) {
    if (c != '\r') hash = (hash ^ c) * 0x100000001b3;
  }
  return fmt::format("{:016x}", hash);
}

/// Letters to insert, remove, change or swap with a neighbour.
static size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::vector<size_t>> rows(a.size() + 1, std::vector<size_t>(b.size() + 1));
  std::iota(rows[0].begin(), rows[0].end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    rows[i][0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      rows[i][j] =
          std::min({rows[i - 1][j] + 1, rows[i][j - 1] + 1, rows[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1),
                    swapped ? rows[i - 2][j - 2] + 1 : SIZE_MAX});
    }
  }
  return rows.back().back();
}

std::string suggestion(std::string_view word, const std::vector<std::string>& known) {
  constexpr size_t longest = 100;
  size_t least = std::min<size_t>(word.size() / 3, 3) + 1;
  std::string nearest;
  for (const std::string& other : known) {
    const size_t apart =
        std::max(word.size(), other.size()) > longest ? least : edit_distance(lower(word), lower(other));
    if (apart < least) std::tie(least, nearest) = std::tie(apart, other);
  }
  return nearest.empty() ? "" : fmt::format("; did you mean '{}'?", nearest);
}

std::string with_prefix(double amount) {
  const std::array prefixes{"", "k", "M", "G", "T"};
  size_t step = 0;
  // Rates of a few thousand G are usually written so.
  for (; amount >= (step == 3 ? 10000 : 1000) && step + 1 < prefixes.size(); ++step) amount /= 1000;
  return std::string(trim(fmt::format("{:.{}f} {}", amount, amount >= 100 ? 0 : amount >= 10 ? 1 : 2, prefixes[step])));
}

std::string bytes_text(int64_t bytes) {
  const std::array units{"B", "KiB", "MiB", "GiB"};
  auto amount = static_cast<double>(bytes);
  size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < units.size(); ++unit) amount /= 1024;
  return fmt::format("{:.4g} {}", amount, units[unit]);
}

std::string duration_text(double seconds) {
  const std::array<std::pair<double, const char*>, 6> units{
      {{31557600, "years"}, {86400, "days"}, {3600, "h"}, {60, "min"}, {1, "s"}, {1e-3, "ms"}}};
  for (const auto& [size, name] : units) {
    if (seconds >= size) return fmt::format("{:.3g} {}", seconds / size, name);
  }
  return seconds > 0 && seconds < 1e-6 ? fmt::format("{:.3g} ns", seconds * 1e9)
                                       : fmt::format("{:.3g} us", seconds * 1e6);
}

}  // namespace hnstune
