// One tolerant reader for matrices that are written out in full: plain rows, CSV, and the bracketed forms of GAP,
// Magma, Sage, NumPy and MATLAB. The text arrives in lower case.
#include <algorithm>
#include <cctype>
#include <optional>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "formats/matrix_file.hpp"

namespace hnstune {
namespace {

constexpr std::string_view cell_separators = " \t,;|&\"'";

void replace_text(std::string& text, std::string_view from, std::string_view to) {
  std::string result;
  size_t done = 0;
  for (size_t at = 0; (at = text.find(from, done)) != std::string::npos; done = at + from.size())
    result.append(text, done, at - done).append(to);
  if (done > 0) text = result.append(text, done);
}

/// Words with few digits among them are a title or a header. A row with a typing slip is mostly entries, and is not.
bool is_prose(std::string_view text) {
  size_t entries = 0;
  size_t others = 0;
  for (const std::string_view word : split(text, cell_separators)) {
    const size_t digits = entry_of(word)
                              ? word.size()
                              : std::count(word.begin(), word.end(), '0') + std::count(word.begin(), word.end(), '1');
    const bool has_letter =
        std::any_of(word.begin(), word.end(), [](unsigned char c) { return std::isalpha(c) != 0 || c > 127; });
    entries += digits;
    others += has_letter && !parse_number<double>(word) ? word.size() - digits : 0;
  }
  return others > 0 && 2 * others >= entries;
}

class DenseReader {
 public:
  DenseReader(TextLines lines, const std::string& name) : lines_(std::move(lines)), name_(name) {}

  BitMatrix read() {
    for (size_t i = 0; i < lines_.size(); ++i) tidy(i);
    if (!has_bare_rows()) read_brackets();
    if (matrix_.rows.empty()) read_lines();
    if (matrix_.rows.empty()) refuse("{} holds no matrix; give rows of 0 and 1.", name_);
    for (const auto& [line, text] : passed_over_) check_is_no_row(line, text);
    return flat_line_ && matrix_.rows.size() == 1 ? reshaped() : std::move(matrix_);
  }

 private:
  /// Stretches of text, each with its line.
  using Pieces = std::vector<std::pair<size_t, std::string_view>>;
  template <class... Args>
  [[noreturn]] void reject(size_t line, fmt::format_string<Args...> problem, Args&&... args) const {
    refuse("{}, line {}: {}.", name_, line + 1, fmt::format(problem, std::forward<Args>(args)...));
  }

  /// Joins continued lines, drops comments, checks the field, and turns GAP's field elements into digits.
  void tidy(size_t i) {
    std::string& line = lines_[i];
    for (size_t next = i + 1; trim(line).ends_with('\\') && !trim(line).ends_with("\\\\") && next < lines_.size();
         ++next) {
      line.resize(line.rfind('\\'));
      line += std::exchange(lines_[next], "");
    }
    for (const std::string_view error : {"#n/a", "#div/", "#value!", "#ref!", "#name?", "#num!", "#null!"}) {
      if (line.find(error) != std::string::npos) reject(i, "a spreadsheet's error value stands in place of 0 or 1");
    }
    line.resize(std::min({line.find('#'), line.find('%'), line.find("//"), line.size()}));
    for (const std::string_view field :
         {"gf(", "z(", "field(", "field of size ", "zmod(", "integers(", "integermodring("}) {
      for (size_t at = line.find(field); at != std::string::npos; at = line.find(field, at + 1)) {
        const std::string_view rest = std::string_view(line).substr(at + field.size(), 60);
        const std::string_view order = trim(rest.substr(0, rest.find_first_not_of("0123456789^* ")));
        if (!order.empty() && order != "2") reject(i, "the field is GF({}), but only GF(2) is supported", order);
        const auto sizes = split(rest.substr(0, rest.find('[')), " ,)!");  // Matrix(GF(2), rows, columns, [entries])
        if (sizes.size() < 2 || !parse_number<size_t>(sizes[1]) || !parse_number<size_t>(sizes.back())) continue;
        flat_line_ = i;
        if (sizes.size() == 3) flat_sizes_ = {*parse_number<size_t>(sizes[1]), *parse_number<size_t>(sizes[2])};
      }
    }
    if (line.find("reshape") != std::string::npos) flat_line_ = i;
    for (const auto& [from, to] : std::initializer_list<std::pair<std::string_view, std::string_view>>{
             {"0*z(2)", "0"}, {"z(2)^0", "1"}, {"*z(2)", ""}, {"z(2)", "1"}, {"\xc2\xa0", " "}, {"\\\\", ""}}) {
      replace_text(line, from, to);
    }
  }

  void add_row(const Pieces& pieces) {
    std::vector<bool> bits;
    for (const auto& [line, piece] : pieces) {
      const auto words = split(piece, cell_separators);
      for (const std::string_view word : words) {
        if (const auto entry = entry_of(word)) {
          bits.push_back(*entry);
        } else if (words.size() == 1 && word.find_first_not_of("01") == std::string_view::npos) {
          for (const char c : word) bits.push_back(c == '1');
        } else {
          reject(line, "the entry {} is not 0 or 1{}", excerpt(word),
                 word == "..." ? "; the matrix was printed with its middle left out" : "");
        }
      }
    }
    if (bits.empty()) return;
    if (matrix_.rows.empty()) matrix_.columns = bits.size();
    if (bits.size() != matrix_.columns) {
      reject(pieces[0].first, "this row has {} entries, but the first has {}; make all rows equally long", bits.size(),
             matrix_.columns);
    }
    if (bits.size() > max_matrix_columns)
      reject(pieces[0].first, "the row is longer than the limit of {}", max_matrix_columns);
    Row& row = matrix_.rows.emplace_back(zero_row(bits.size()));
    for (size_t column = 0; column < bits.size(); ++column) {
      if (bits[column]) flip(row, column);
    }
  }

  /// Whether a line of entries stands outside all brackets, which are then only citations or slips.
  [[nodiscard]] bool has_bare_rows() const {
    ptrdiff_t depth = 0;
    for (const std::string& line : lines_) {
      const bool only_entries =
          line.find_first_not_of("01. \t,;") == std::string::npos && line.find_first_of("01") != std::string::npos;
      if (depth <= 0 && only_entries) return true;
      for (const char c : line) depth += c == '[' || c == '{' ? 1 : c == ']' || c == '}' ? -1 : 0;
    }
    return false;
  }

  /// A supposed title with a row's number of cells, and entries among them, is a row with a bad cell.
  void check_is_no_row(size_t line, std::string_view text) const {
    const auto words = split(text, cell_separators);
    const auto is_entry = [](std::string_view word) { return entry_of(word).has_value(); };
    const auto is_size = [](std::string_view word) { return parse_number<size_t>(word) > 1; };
    const auto is_row = [&](std::string_view word) {
      return word.size() == matrix_.columns && word.find_first_not_of("01") == std::string_view::npos;
    };
    const size_t entries = std::count_if(words.begin(), words.end(), is_entry);
    const bool bad_cell =
        words.size() == matrix_.columns && entries > 0 && std::none_of(words.begin(), words.end(), is_size);
    if (matrix_.columns > 1 &&
        (bad_cell || entries >= matrix_.columns || std::any_of(words.begin(), words.end(), is_row))) {
      reject(line, "{} looks like a row, but holds or stands among words that are not 0 or 1", excerpt(text));
    }
  }

  void read_brackets() {
    const std::vector<Pieces> rows = bracketed_rows();
    // One bracket around everything is MATLAB's form, in which a line end also ends a row.
    const bool by_lines = brackets_with_rows_ == 1 && !nested_ && !flat_line_;
    for (const Pieces& row : rows) {
      if (!by_lines) add_row(row);
      for (size_t i = 0; by_lines && i < row.size(); ++i) add_row({row[i]});
    }
  }

  /// Rows are the innermost brackets, except those in a sentence such as "[7, 4, 3] Linear Code".
  std::vector<Pieces> bracketed_rows() {
    std::vector<Pieces> rows;
    Pieces pieces;
    std::vector<size_t> open;  // the lines of the brackets that are not closed yet
    bool innermost = false;
    for (size_t i = 0; i < lines_.size(); ++i) {
      const std::string_view line = lines_[i];
      for (size_t from = 0, at = 0; at != std::string_view::npos; from = at + 1) {
        at = line.find_first_of(innermost ? "[]{};" : "[]{}", from);
        const std::string_view piece = line.substr(from, at - from);
        if (innermost) {
          pieces.emplace_back(i, piece);
        } else if (!open.empty() && piece.find_first_of("01") != std::string_view::npos) {
          reject(i, "entries stand outside the brackets of a row");
        }
        if (at == std::string_view::npos) break;
        if (line[at] == '[' || line[at] == '{') {
          if (open.empty() && nested_ && line.substr(at).find_first_of("01") != std::string_view::npos)
            reject(i, "a second matrix starts here; give one in a file");
          open.push_back(i);
          innermost = true;
        } else if (line[at] == ';') {
          rows.push_back(pieces);
        } else {
          const std::string_view after = trim(line.substr(at + 1, 40), " \t-");
          const bool in_sentence = open.size() == 1 && !after.empty() &&
                                   (std::isalpha(static_cast<unsigned char>(after[0])) != 0 || after[0] == ':');
          if (innermost && (in_sentence || (rows.empty() && is_label(pieces, line)))) {
            passed_over_.push_back(pieces.back());
          } else if (innermost) {
            rows.push_back(pieces);
            ++brackets_with_rows_;
            nested_ = nested_ || open.size() > 1;
          }
          if (!open.empty()) open.pop_back();
          innermost = false;
        }
        pieces.clear();
      }
    }
    if (!open.empty()) reject(open.back(), "a bracket is never closed; the file may be cut short");
    return rows;
  }

  /// Words in brackets, or the parameters in a title such as "Hamming code [7,4]".
  static bool is_label(const Pieces& pieces, std::string_view line) {
    if (pieces.size() != 1) return false;
    const auto words = split(pieces[0].second, cell_separators);
    return is_prose(pieces[0].second) ||
           (!words.empty() && words.size() <= 3 && !entry_of(words[0]) && is_prose(line.substr(0, line.find('['))));
  }

  void read_lines() {
    for (size_t i = 0; i < lines_.size(); ++i) {
      const std::string_view line = trim(lines_[i], " \t,;()");
      if (matrix_.rows.empty() && is_prose(line)) {
        passed_over_.emplace_back(i, line);
        continue;
      }
      if (line.find(',') != std::string_view::npos && line.find_first_of(";\t") != std::string_view::npos) {
        reject(i,
               "commas and other separators are mixed, so a comma may be a decimal mark; write the entries as 0 and 1");
      }
      for (const char* gap : {",,", ";;"}) {
        if (line.find(gap) != std::string_view::npos) reject(i, "a cell is empty; write 0 or 1");
      }
      add_row({{i, line}});
    }
  }

  BitMatrix reshaped() {
    const auto [rows, columns] = flat_sizes_;
    if (columns == 0 || matrix_.columns % columns != 0 || matrix_.columns / columns != rows) {
      reject(*flat_line_,
             "a flat list of {} entries needs the matching numbers of rows and columns before it; or give each row its "
             "own brackets",
             matrix_.columns);
    }
    BitMatrix result = zero_matrix(rows, columns, name_);
    for (size_t i = 0; i < matrix_.columns; ++i) {
      if (bit(matrix_.rows[0], i)) flip(result.rows[i / columns], i % columns);
    }
    return result;
  }

  TextLines lines_;
  const std::string& name_;
  BitMatrix matrix_;
  Pieces passed_over_;
  size_t brackets_with_rows_ = 0;
  bool nested_ = false;
  std::optional<size_t> flat_line_;  ///< where sizes are given for a flat list of entries
  std::pair<size_t, size_t> flat_sizes_;
};

}  // namespace

std::optional<bool> entry_of(std::string_view word) {
  if (word == "0" || word == "." || word == "false") return false;
  if (word == "1" || word == "true") return true;
  // "01" could be one entry or two.
  const auto number = word.find_first_of(".e") == std::string_view::npos ? std::nullopt : parse_number<double>(word);
  if (number && (*number == 0 || *number == 1)) return *number == 1;
  return std::nullopt;
}

BitMatrix parse_dense_matrix(TextLines lines, const std::string& name) {
  return DenseReader(std::move(lines), name).read();
}

}  // namespace hnstune
