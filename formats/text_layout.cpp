#include "formats/text_layout.hpp"

#include <algorithm>
#include <cctype>

#include "core/error.hpp"
#include "core/text.hpp"

namespace hnstune::hamming {
namespace {

using Cells = std::vector<std::string_view>;

/// Fewer digits than those of 32 bits are more likely a count, a row number or a word.
constexpr size_t hash_digits = 8;
/// Below this, hashes are taken for such only on request.
constexpr size_t short_hash_digits = 4;
/// A matrix has a column for each bit, and a table of hashes has few.
constexpr size_t most_table_columns = 64;

size_t count_of(std::string_view text, int (*is_kind)(int)) {
  return std::count_if(text.begin(), text.end(), [&](unsigned char c) { return is_kind(c) != 0; });
}

bool made_of(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == std::string_view::npos;
}

bool has_hex_prefix(std::string_view cell) { return lower(trim(cell, "\"' ").substr(0, 2)) == "0x"; }

/// The digits of a cell that is a hexadecimal or a signed decimal number, or else nothing.
std::string_view number_in(std::string_view cell) {
  const std::string_view digits = digits_of(cell);
  if (digits.starts_with('-') && count_of(digits, isdigit) + 1 == digits.size()) return digits.substr(1);
  return count_of(digits, isxdigit) == digits.size() ? digits : "";
}

bool is_row_of_bits(std::string_view line) { return made_of(line, "01.[] \t,;\"") && count_of(line, isdigit) > 2; }

/// How much a column looks like the hashes.
enum class Rank { none, short_hash, short_bits, only_digits, hash, asked_for };

struct Column {
  char separator;
  size_t index;  ///< in the first record
  bool last;
  size_t first = 0;  ///< of the lines
  size_t records = 0, width = 0;
  Digits digits = Digits::hex;
  bool only_digits = false;  ///< which may be decimal or hexadecimal
  Rank rank = Rank::none;

  [[nodiscard]] std::string_view of(const Cells& cells) const {
    return last ? cells.back() : index < cells.size() ? cells[index] : std::string_view();
  }
};

class LayoutFinder {
 public:
  LayoutFinder(const std::vector<NumberedLine>& lines, const std::string& name, const Reading& reading)
      : lines_(lines), name_(name), reading_(reading), rows_(lines.size()) {}

  std::optional<TextLayout> find(bool bare_bits) {
    std::vector<Column> columns;
    for (const char separator : {'\t', ';', ',', ' '}) {
      split_at(separator);
      size_t count = 0;
      for (const Cells& cells : rows_) count = std::max(count, std::min(cells.size(), most_table_columns));
      // Among equals the first wins. The last column goes ahead, since the id before it may hold the separator.
      for (size_t i = 0; i <= count; ++i) {
        if (i == 1 && reading_.column != 0 && separator != ' ') continue;
        const Column column = examined({separator, i < 2 ? 0 : i - 1, i == 1});
        if (column.rank != Rank::none) columns.push_back(column);
      }
    }
    if (columns.empty()) return std::nullopt;
    const auto merit = [&](const Column& c) { return std::tuple(c.index + 1 == reading_.column, c.rank, c.records); };
    const Column best = *std::max_element(columns.begin(), columns.end(),
                                          [&](const Column& a, const Column& b) { return merit(a) < merit(b); });
    split_at(best.separator);
    if (best.digits == Digits::bits && !bare_bits && !has_ids(best)) return std::nullopt;
    for (const Column& other : columns) check_rival(best, other);
    if (best.only_digits && reading_.encoding != Encoding::hex && reading_.encoding != Encoding::decimal) {
      refuse(
          "{}: {} and the hashes below it have no letters, so they may be decimal or hexadecimal; give --format "
          "decimal or --format hex.",
          where(best.first), excerpt(best.of(rows_[best.first])));
    }
    return layout_of(best);
  }

 private:
  [[nodiscard]] std::string where(size_t row) const { return fmt::format("{}, line {}", name_, lines_[row].number); }

  void split_at(char separator) {
    for (size_t i = 0; i < lines_.size(); ++i) split_cells(lines_[i].text, separator, rows_[i]);
  }

  [[nodiscard]] Column examined(Column column) const {
    std::vector<std::string_view> numbers;
    std::vector<size_t> widths;
    for (const Cells& cells : rows_) {
      numbers.push_back(number_in(column.of(cells)));
      if (!numbers.back().empty()) widths.push_back(numbers.back().size());
    }
    if (widths.empty()) return column;
    std::sort(widths.begin(), widths.end());
    column.width = widths[widths.size() / 2];
    size_t letters = 0;
    size_t above_one = 0;  // of all digits
    bool prefixed = false;
    for (size_t i = 0; i < rows_.size(); ++i) {
      const bool has_prefix = !numbers[i].empty() && has_hex_prefix(column.of(rows_[i]));
      // Decimal numbers have any length, but a 0 at the top is the header that pandas writes.
      const bool any_size =
          reading_.encoding == Encoding::decimal && !numbers[i].empty() && (i > 0 || numbers[i] != "0");
      // A title may be a short word such as "face", or hold a year.
      if (2 * numbers[i].size() <= column.width && !has_prefix && !any_size) continue;
      if (column.records++ == 0) column.first = i;
      prefixed = prefixed || has_prefix;
      letters += count_of(numbers[i], isalpha);
      above_one += std::count_if(numbers[i].begin(), numbers[i].end(), [](char c) { return c > '1'; });
    }
    const Cells& first = rows_[column.first];
    if (column.last) column.index = first.size() - 1;
    // Splitting at blanks reads a single column as well as any other separator.
    if (2 * column.records < rows_.size() - column.first || (first.size() == 1 && column.separator != ' ') ||
        (column.last && column.index == 0)) {
      return column;
    }
    rank(column, prefixed, letters, above_one);
    // A word below a matrix is no hash.
    if (column.digits != Digits::bits &&
        std::any_of(lines_.begin(), lines_.begin() + static_cast<ptrdiff_t>(column.first),
                    [](const NumberedLine& line) { return is_row_of_bits(line.text); }) &&
        column.records == 1) {
      column.rank = Rank::none;
    }
    return column;
  }

  void rank(Column& column, bool prefixed, size_t letters, size_t above_one) const {
    const bool wide = column.width >= hash_digits;
    const bool alone = rows_[column.first].size() == 1;
    const bool hex_asked = reading_.encoding == Encoding::hex;
    if (reading_.encoding == Encoding::decimal && !prefixed && letters == 0) {
      column.digits = Digits::decimal;
      column.rank = wide ? Rank::asked_for : Rank::short_hash;
    } else if (!prefixed && !hex_asked && above_one <= (column.records > 1 ? 1 : 0)) {  // One such digit is a slip.
      column.digits = Digits::bits;
      column.rank = column.width >= 2 * hash_digits ? Rank::hash : wide ? Rank::short_bits : Rank::none;
    } else {
      column.only_digits = !prefixed && letters == 0;
      const bool may_be_short = hex_asked || (column.width >= short_hash_digits && (alone || !column.only_digits) &&
                                              (alone || above_one > letters));
      column.rank = prefixed || wide ? (column.only_digits ? Rank::only_digits : Rank::hash)
                    : may_be_short   ? Rank::short_hash
                                     : Rank::none;
    }
  }

  void check_rival(const Column& best, const Column& other) const {
    const auto is_same_cell = [&](const Cells& cells) {
      return !best.of(cells).empty() && other.of(cells).data() == best.of(cells).data();
    };
    if (best.index + 1 == reading_.column || other.separator != best.separator || other.index == best.index ||
        is_same_cell(rows_[best.first]) || is_same_cell(rows_.back()) || 2 * other.records <= best.records) {
      return;
    }
    // Digits beside a hash are its id, unless they could as well be a hash of the same length.
    if (other.rank != best.rank && !(other.rank == Rank::only_digits && other.width == best.width)) return;
    refuse("{}: columns {} and {} both look like hashes; choose one with --column.", where(best.first),
           std::min(best.index, other.index) + 1, std::max(best.index, other.index) + 1);
  }

  /// Refuses a line above the first record that is a damaged one. Returns whether it could be the header.
  [[nodiscard]] bool check_title(const Column& column, size_t row) const {
    const std::string_view cell = digits_of(column.of(rows_[row]));
    const bool missing =
        std::string_view(" nan na n/a #n/a null none ").find(" " + lower(cell) + " ") != std::string_view::npos;
    const bool numbered_by_pandas = cell.size() < 3 && parse_number<size_t>(cell) <= column.index;
    const size_t digits = count_of(cell, column.digits == Digits::hex ? isxdigit : isdigit);
    const bool mostly_digits =
        2 * cell.size() > column.width && 4 * digits > 3 * cell.size() && count_of(cell, isdigit) > 0;
    const bool short_number = digits == cell.size() && count_of(cell, isdigit) > 0 && rows_[row].size() == 1;
    if (!numbered_by_pandas && (missing || mostly_digits || short_number)) {
      refuse(
          "{}: {} stands in the place of a hash of {} digits; correct the line, or start it with # if it is a title.",
          where(row), excerpt(cell), column.width);
    }
    for (const std::string_view word : split(lines_[row].text, cell_padding)) {
      if (column.width >= hash_digits && number_in(word).size() == column.width)
        refuse("{} has a hash, but not in the column of those below it; give all lines the same form.", where(row));
    }
    // Headings are words, and no file names.
    return !cell.empty() && lines_[row].text.find_first_of("./") == std::string::npos &&
           !(numbered_by_pandas && column.digits == Digits::decimal);
  }

  /// The first column beside the hashes, but rather not one that counts the rows, as a data frame's index does.
  [[nodiscard]] size_t id_column(const Column& column, bool has_header) const {
    const Cells& first = rows_[column.first];
    const std::string heading = has_header ? lower(trim(rows_[column.first - 1][0], "\"")) : "";
    const bool counts = has_header ? parse_number<double>(digits_of(first[0])) &&
                                         (heading.empty() || heading == "index" || heading.starts_with("unnamed"))
                                   : first[0] == "0";
    for (size_t i = counts ? 1 : 0; i < first.size(); ++i) {
      if (i != column.index && std::any_of(rows_.begin() + static_cast<ptrdiff_t>(column.first), rows_.end(),
                                           [&](const Cells& cells) { return i < cells.size() && !cells[i].empty(); })) {
        return i;
      }
    }
    return column.index == 0 ? 1 : 0;
  }

  [[nodiscard]] bool has_ids(const Column& column) const {
    return std::any_of(rows_.begin() + static_cast<ptrdiff_t>(column.first), rows_.end(), [](const Cells& cells) {
      return std::count_if(cells.begin(), cells.end(), [](auto cell) { return !cell.empty(); }) > 1;
    });
  }

  [[nodiscard]] TextLayout layout_of(const Column& column) const {
    TextLayout layout{column.digits, column.width, column.separator, column.index, column.last};
    layout.first_line = lines_[column.first].number;
    bool has_header = false;
    for (size_t row = 0; row < column.first; ++row) has_header = check_title(column, row);
    if (column.first > (has_header ? 1 : 0)) {
      layout.notes.push_back(
          fmt::format("{} is the first with a hash; the {} line(s) of words above it were taken for a title.",
                      where(column.first), column.first));
    }
    size_t fewest = SIZE_MAX;
    for (size_t row = column.first; row < rows_.size(); ++row) fewest = std::min(fewest, rows_[row].size());
    layout.has_ids = has_ids(column);
    const bool at_an_end = column.index == 0 || column.last;
    if (!at_an_end || (column.separator != ' ' && fewest > 2)) layout.id_column = id_column(column, has_header);
    return layout;
  }

  const std::vector<NumberedLine>& lines_;
  const std::string& name_;
  const Reading& reading_;
  std::vector<Cells> rows_;
};

}  // namespace

std::optional<TextLayout> find_hashes(const std::vector<NumberedLine>& lines, const std::string& name,
                                      const Reading& reading, bool bare_bits) {
  return LayoutFinder(lines, name, reading).find(bare_bits);
}

std::optional<TextLayout> find_spaced_bits(const std::vector<NumberedLine>& lines) {
  const auto first = std::find_if(lines.begin(), lines.end(), [](const NumberedLine& line) {
    return count_of(line.text, isalpha) == 0 || line.text.find_first_of("[{%") != std::string::npos;
  });
  const auto is_row = [](const NumberedLine& line) { return made_of(line.text, "01 \t,;"); };
  if (first == lines.end() || !std::all_of(first, lines.end(), is_row)) return std::nullopt;
  return TextLayout{
      .digits = Digits::spaced_bits, .width = count_of(first->text, isdigit), .first_line = first->number};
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

bool is_blank_or_comment(std::string_view line, bool id_comes_first) {
  if (!line.empty() && line[0] >= '0' && line[0] != ';') return false;
  line = trim(line, cell_padding);
  if (!line.starts_with('#')) return line.empty();
  for (const std::string_view error : {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}) {
    if (line.starts_with(error)) return false;
  }
  const auto words = split(line, cell_padding);
  return !id_comes_first || words[0] == "#" || words[0].find_first_of("=:") != std::string_view::npos ||
         std::none_of(words.begin(), words.end(), [](auto word) { return number_in(word).size() >= hash_digits; });
}

}  // namespace hnstune::hamming
