#include "formats/text_layout.hpp"

#include <algorithm>
#include <cctype>
#include <span>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "formats/table.hpp"
#include "formats/text_cells.hpp"

namespace hnstune::hamming {
namespace {

/// Below this, hashes are taken for such only on request.
constexpr size_t short_hash_digits = 4;
/// A matrix has a column for each bit, and a table of hashes has few.
constexpr size_t most_table_columns = 64;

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
  bool may_be_bits = false;  ///< only 0 and 1, and more ones than the hashes of blank images have
  Rank rank = Rank::none;

  [[nodiscard]] std::string_view of(const Cells& cells) const {
    return last ? cells.back() : index < cells.size() ? cells[index] : std::string_view();
  }
};

class LayoutFinder {
 public:
  LayoutFinder(const std::vector<NumberedLine>& lines, const std::string& name, const Reading& reading,
               const VectorFile* set)
      : lines_(lines), name_(name), reading_(reading), set_(set), rows_(lines.size()) {}

  std::optional<TextLayout> find(bool bare_bits) {
    std::vector<Column> columns;
    for (const char separator : {'\t', ';', ',', '|', ' '}) {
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
    if (columns.empty()) {
      split_at(',');
      check_line_breaks();
      return std::nullopt;
    }
    const Column best = chosen(columns);
    split_at(best.separator);
    if (best.separator != ' ') check_line_breaks();
    if (best.digits == Digits::bits && !bare_bits && !has_ids(best)) return std::nullopt;
    if (best.index + 1 != reading_.column) {
      if (is_one_of_groups(best)) {
        if (best.separator == '|') return std::nullopt;  // A matrix may have a bar.
        refuse(
            "{} has 0 and 1 in groups, which may be one vector or a vector and its id; join the groups, or choose one "
            "with --column.",
            where(best.first));
      }
      for (const Column& other : columns) check_rival(best, other);
      if (best.digits == Digits::decimal ||
          (best.only_digits && best.rank == Rank::short_hash && reading_.encoding == Encoding::hex))
        check_other_numbers(best);
    }
    const std::string these =
        fmt::format("{}: {} and the hashes below it", where(best.first), excerpt(best.of(rows_[best.first])));
    const bool may_be_decimal = best.only_digits && reading_.encoding != Encoding::hex;
    if (may_be_decimal && !fits_set_as_hex(best))
      refuse("{} have no letters, so they may be decimal or hexadecimal; give --format decimal or --format hex.",
             these);
    TextLayout layout = layout_of(best);
    if (may_be_decimal && best.may_be_bits) {
      layout.notes.push_back(
          these + " have only 0 and 1, but were read as hexadecimal for their length; give --format hex to confirm.");
    } else if (may_be_decimal && set_->is_number && set_->word_bytes > 1) {
      layout.notes.push_back(
          these +
          " have no letters, and were read as hexadecimal for their length; give --format decimal if they are not.");
    }
    if (reading_.column != 0 && best.index + 1 != reading_.column && layout.has_ids)
      layout.notes.push_back(
          fmt::format("{} has its hashes in column {}, not {}.", name_, best.index + 1, reading_.column));
    return layout;
  }

 private:
  [[nodiscard]] std::string where(size_t row) const { return fmt::format("{}, line {}", name_, lines_[row].number); }

  void split_at(char separator) {
    for (size_t i = 0; i < lines_.size(); ++i) split_cells(lines_[i].text, separator, rows_[i]);
  }

  void check_line_breaks() const {
    for (size_t i = 0; i < rows_.size(); ++i) check_quotes(rows_[i], name_, lines_[i].number);
  }

  [[nodiscard]] std::span<const Cells> records(const Column& column) const {
    return std::span(rows_).subspan(column.first);
  }

  /// The likeliest column shows the separator, by which --column counts.
  [[nodiscard]] Column chosen(const std::vector<Column>& columns) const {
    const auto merit = [](const Column& c) { return std::pair(c.rank, c.records); };
    const char separator = std::ranges::max(columns, {}, merit).separator;
    return std::ranges::max(columns, {}, [&](const Column& c) {
      return std::pair(c.separator == separator && c.index + 1 == reading_.column, merit(c));
    });
  }

  [[nodiscard]] bool fits_set_as_hex(const Column& column) const {
    return set_ != nullptr && !set_->declares_order && column.width >= hash_digits &&
           std::cmp_equal(4 * column.width, set_->bits);
  }

  /// Where decimals are asked for, those that were rounded or grouped count too, to be refused by their line.
  [[nodiscard]] std::string_view number_at(const Column& column, const Cells& cells) const {
    const std::string_view cell = column.of(cells);
    const bool is_row = column.separator == ' ' && !cell.starts_with('"') && cell.find(',') != std::string_view::npos;
    const bool spoiled =
        reading_.encoding == Encoding::decimal && number_in(cell).empty() && !is_row && is_numeric(cell);
    return spoiled ? digits_of(cell) : number_in(cell);
  }

  [[nodiscard]] Column examined(Column column) const {
    std::vector<std::string_view> numbers;
    std::vector<size_t> widths;
    for (const Cells& cells : rows_) {
      numbers.push_back(number_at(column, cells));
      if (!numbers.back().empty()) widths.push_back(numbers.back().size());
    }
    if (widths.empty()) return column;
    std::sort(widths.begin(), widths.end());
    column.width = widths[widths.size() / 2];
    size_t letters = 0;
    size_t ones = 0;  // of all digits
    size_t above_one = 0;
    bool prefixed = false;
    for (size_t i = 0; i < rows_.size(); ++i) {
      const bool has_prefix = !numbers[i].empty() && has_hex_prefix(column.of(rows_[i]));
      // Decimal numbers have any length, but a column's number at the top is the header that pandas writes.
      const bool is_heading = i == 0 && numbers[i] == std::to_string(column.last ? rows_[i].size() - 1 : column.index);
      const bool any_size = reading_.encoding == Encoding::decimal && !numbers[i].empty() && !is_heading;
      // A title may be a short word such as "face", or hold a year.
      if (2 * numbers[i].size() <= column.width && !has_prefix && !any_size) continue;
      if (column.records++ == 0) column.first = i;
      prefixed = prefixed || has_prefix;
      letters += count_of(number_in(numbers[i]), isalpha);
      ones += std::ranges::count(numbers[i], '1');
      above_one += std::count_if(numbers[i].begin(), numbers[i].end(), [](char c) { return c > '1'; });
    }
    if (reading_.encoding == Encoding::decimal && !prefixed && letters == 0) column.width = widths.back();
    const Cells& first = rows_[column.first];
    if (column.last) column.index = first.size() - 1;
    // Splitting at blanks reads a single column as well as any other separator.
    if (2 * column.records < rows_.size() - column.first || (first.size() == 1 && column.separator != ' ') ||
        (column.last && column.index == 0)) {
      return column;
    }
    // A lone 0 beside a name is the hash of a blank image.
    if (column.width < hash_digits && rows_.size() > 1 && Table(rows_, column.first).is_index(column.index))
      return column;
    column.may_be_bits = above_one == 0 && ones > column.records;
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
    } else if (!prefixed && !hex_asked && !fits_set_as_hex(column) &&
               above_one <= (column.records > 1 ? 1 : 0)) {  // One such digit is a slip.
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

  /// Whether more 0 and 1 stand beside a string of bits, with no header or set to say that they are something else.
  [[nodiscard]] bool is_one_of_groups(const Column& column) const {
    if (column.digits != Digits::bits || (column.first > 0 && column.separator != ' ' && column.separator != '|') ||
        (set_ != nullptr && std::cmp_equal(column.width, set_->bits))) {
      return false;
    }
    const auto holds_bits = [&](size_t i) {
      return std::ranges::all_of(records(column), [&](const Cells& cells) {
        return i < cells.size() && !digits_of(cells[i]).empty() && made_of(digits_of(cells[i]), "01 ");
      });
    };
    return holds_bits(column.index + 1) || (column.index > 0 && holds_bits(column.index - 1));
  }

  [[noreturn]] void refuse_rivals(const Column& best, size_t other) const {
    refuse("{}: columns {} and {} could both be the hashes; choose one with --column.", where(best.first),
           std::min(best.index, other) + 1, std::max(best.index, other) + 1);
  }

  void check_rival(const Column& best, const Column& other) const {
    if (other.separator != best.separator) return;
    // Where names hold the separator, one cell is found both as the last and by its number.
    const size_t own = std::ranges::count_if(records(other), [&](const Cells& cells) {
      return 2 * number_in(other.of(cells)).size() > other.width && other.of(cells).data() != best.of(cells).data();
    });
    // Digits beside a hash are its id, unless they could as well be a hash of the same length.
    if (2 * own > best.records &&
        (other.rank == best.rank || (other.rank == Rank::only_digits && other.width == best.width)))
      refuse_rivals(best, other.index);
  }

  /// Nothing tells a hash of only digits from a size or a score.
  void check_other_numbers(const Column& best) const {
    for (size_t i = 0; i < std::min(rows_[best.first].size(), most_table_columns); ++i) {
      size_t filled = 0;
      size_t numbers = 0;
      for (const Cells& cells : records(best)) {
        if (i >= cells.size() || cells[i].empty() || cells[i].data() == best.of(cells).data()) continue;
        ++filled;
        numbers += is_numeric(cells[i]) || number_in(cells[i]).size() >= hash_digits ? 1 : 0;
      }
      if (i != best.index && 2 * numbers > filled && !Table(rows_, best.first).is_index(i)) refuse_rivals(best, i);
    }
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
    const std::string& text = lines_[row].text;
    return !cell.empty() &&
           (text.find_first_of("./") == std::string::npos || text.find("Unnamed: ") != std::string::npos) &&
           !(numbered_by_pandas && column.digits == Digits::decimal);
  }

  [[nodiscard]] bool has_ids(const Column& column) const {
    return std::ranges::any_of(records(column), [](const Cells& cells) {
      return std::count_if(cells.begin(), cells.end(), [](auto cell) { return !cell.empty(); }) > 1;
    });
  }

  [[nodiscard]] TextLayout layout_of(const Column& column) const {
    TextLayout layout{column.digits, column.width, column.separator, column.index, column.last};
    layout.first_line = lines_[column.first].number;
    bool has_header = false;
    for (size_t row = 0; row < column.first; ++row) {
      const bool below_header = std::exchange(has_header, check_title(column, row));
      const size_t cells = rows_[column.first].size();
      if (below_header && !has_header && column.separator != ' ' && rows_[row].size() == cells &&
          rows_[row - 1].size() == cells)
        refuse("{} is below the header but has no hash; fill it in, or remove the line.", where(row));
    }
    if (column.first > (has_header ? 1 : 0)) {
      layout.notes.push_back(
          fmt::format("{} is the first with a hash; the {} line(s) of words above it were taken for a title.",
                      where(column.first), column.first));
    }
    size_t fewest = SIZE_MAX;
    for (size_t row = column.first; row < rows_.size(); ++row) fewest = std::min(fewest, rows_[row].size());
    layout.has_ids = has_ids(column);
    const bool at_an_end = column.index == 0 || column.last;
    const Table table(rows_, column.first);
    if (!at_an_end || (column.separator != ' ' && fewest > 2))
      layout.id_column = table.id_column(column.index, 1, reading_.id_column);
    layout.has_asked_ids = table.column_headed(reading_.id_column).value_or(column.index) != column.index;
    return layout;
  }

  const std::vector<NumberedLine>& lines_;
  const std::string& name_;
  const Reading& reading_;
  const VectorFile* set_;
  std::vector<Cells> rows_;
};

}  // namespace

std::optional<TextLayout> find_hashes(const std::vector<NumberedLine>& lines, const std::string& name,
                                      const Reading& reading, const VectorFile* set, bool bare_bits) {
  return LayoutFinder(lines, name, reading, set).find(bare_bits);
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

}  // namespace hnstune::hamming
