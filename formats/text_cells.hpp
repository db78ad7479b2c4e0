// Splits a line of a table into cells, and tells numbers and comments from other text.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hnstune::hamming {

/// What stands between cells and around them.
constexpr std::string_view cell_padding = " \t,;|\"";
/// Fewer digits than those of 32 bits are more likely a count, a row number or a word.
constexpr size_t hash_digits = 8;

size_t count_of(std::string_view text, int (*is_kind)(int));
bool made_of(std::string_view text, std::string_view characters);

/// Without the blanks around them. A quoted cell keeps its quotes, and may hold the separator.
void split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells);
/// Refuses a cell whose quotes stay open at the end of its line.
void check_quotes(const std::vector<std::string_view>& cells, const std::string& name, size_t line);

/// A cell without quotes and 0x.
std::string_view digits_of(std::string_view cell);
bool has_hex_prefix(std::string_view cell);
/// The digits of a cell that is a hexadecimal or a signed decimal number, or else nothing.
std::string_view number_in(std::string_view cell);
/// What a cell holds as a matrix's entry.
std::optional<bool> bit_in(std::string_view cell);
/// Whether a cell is a decimal number in any notation, such as 12, -5.7e+18 or "12,671".
bool is_numeric(std::string_view cell);

/// Whether a line is empty or starts with #, other than a spreadsheet's #N/A.
bool is_blank_or_comment(std::string_view line);
/// Whether such a line starts as an id such as #12 does, and not as "# text" or "#key=value".
bool starts_like_id(std::string_view line);
/// Whether a word of a line could be a hash. A `decimal` one has any length.
bool has_hash(std::string_view line, bool decimal);

}  // namespace hnstune::hamming
