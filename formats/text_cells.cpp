#include "formats/text_cells.hpp"

#include <algorithm>
#include <cctype>

#include "core/error.hpp"
#include "core/text.hpp"
#include "formats/matrix_file.hpp"

namespace hnstune::hamming {

size_t count_of(std::string_view text, int (*is_kind)(int)) {
  return std::count_if(text.begin(), text.end(), [&](unsigned char c) { return is_kind(c) != 0; });
}

bool made_of(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == std::string_view::npos;
}

bool has_hex_prefix(std::string_view cell) { return lower(trim(cell, "\"' ").substr(0, 2)) == "0x"; }

std::string_view number_in(std::string_view cell) {
  const std::string_view digits = digits_of(cell);
  if (digits.starts_with('-') && count_of(digits, isdigit) + 1 == digits.size()) return digits.substr(1);
  return count_of(digits, isxdigit) == digits.size() ? digits : "";
}

void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells) {
  cells.clear();
  if (separator == ' ') line = trim(line, " \t");
  for (size_t at = 0, end = 0; end < line.size(); at = end + 1) {
    while (at < line.size() && (line[at] == ' ' || (line[at] == '\t' && separator == ' '))) ++at;
    end = at;
    // A doubled quote closes one stretch and opens the next.
    while (end < line.size() && line[end] == '"' && line.find('"', end + 1) != std::string_view::npos)
      end = line.find('"', end + 1) + 1;
    const size_t from = end;
    end = std::min(line.find(separator, from), line.size());
    if (separator == ' ') end = std::min(line.substr(0, end).find('\t', from), end);
    cells.push_back(trim(line.substr(at, end - at), " \t"));
  }
}

std::string_view digits_of(std::string_view cell) {
  const auto is_around = [](char c) { return c == '"' || c == '\'' || c == ' '; };
  while (!cell.empty() && is_around(cell.front())) cell.remove_prefix(1);
  while (!cell.empty() && is_around(cell.back())) cell.remove_suffix(1);
  if (cell.starts_with("0x") || cell.starts_with("0X")) cell.remove_prefix(2);
  return cell;
}

void check_quotes(const std::vector<std::string_view>& cells, const std::string& name, size_t line) {
  for (const std::string_view cell : cells) {
    if (cell.starts_with('"') && std::ranges::count(cell, '"') % 2 != 0)
      refuse("{}, line {}: the quoted cell {} has a line break or no closing quote; keep each row on one line.", name,
             line, excerpt(cell));
  }
}

std::optional<bool> bit_in(std::string_view cell) {
  if (cell.size() == 1) return entry_of(cell);
  return entry_of(lower(digits_of(cell.substr(0, cell.find_first_of("#%")))));
}

bool is_numeric(std::string_view cell) {
  std::string plain(digits_of(cell));
  std::erase_if(plain, [](char c) { return c == ',' || c == '.' || c == '\''; });
  return count_of(plain, isdigit) > 0 && parse_number<double>(plain);
}

bool is_blank_or_comment(std::string_view line) {
  if (!line.empty() && line[0] >= '0' && line[0] != ';' && line[0] != '|') return false;
  line = trim(line, cell_padding);
  if (!line.starts_with('#')) return line.empty();
  for (const std::string_view error : {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}) {
    if (line.starts_with(error)) return false;
  }
  return true;
}

bool starts_like_id(std::string_view line) {
  const auto words = split(line, cell_padding);
  if (words.empty()) return false;
  if (trim(line).starts_with("\"#")) return true;
  const std::string_view key = words[0].substr(0, words[0].find_first_of("=:"));
  return words[0] != "#" && (key == words[0] || count_of(key, isalpha) == 0 || key.find('.') != std::string_view::npos);
}

bool has_hash(std::string_view line, bool decimal) {
  return std::ranges::any_of(split(line, cell_padding), [&](std::string_view word) {
    return number_in(word).size() >= hash_digits || has_hex_prefix(word) || (decimal && is_numeric(word));
  });
}

}  // namespace hnstune::hamming
