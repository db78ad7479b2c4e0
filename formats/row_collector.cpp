#include "formats/row_collector.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace hnstune {
namespace {

/// Such as "# Code B", and unlike "# row 2 of the matrix".
bool names_a_code(std::string_view comment) {
  const auto words = split(comment, " \t#%/:_0123456789");
  return has_any(words, {"code", "matrix"}) && !has_any(words, {"row", "rows", "word", "the"});
}

}  // namespace

std::optional<bool> entry_of(std::string_view word) {
  if (word == "0" || word == "." || word == "false") return false;
  if (word == "1" || word == "true") return true;
  // "01" could be one entry or two.
  const auto number = word.find_first_of(".e") == std::string_view::npos ? std::nullopt : parse_number<double>(word);
  if (number && (*number == 0 || *number == 1)) return *number == 1;
  return std::nullopt;
}

void RowCollector::add_entries(size_t line, std::string_view piece, std::vector<bool>& bits) const {
  const auto words = split(piece, cell_separators);
  for (const std::string_view word : words) {
    if (const auto entry = entry_of(word)) {
      bits.push_back(*entry);
    } else if (words.size() == 1 && word.find_first_not_of("01") == std::string_view::npos) {
      for (const char c : word) bits.push_back(c == '1');
    } else {
      text_.reject(line, "the entry {} is not 0 or 1{}", excerpt(word),
                   std::ranges::count(words, "...") > 0 ? "; the matrix was printed with its middle left out" : "");
    }
  }
}

// Words between two rows start another matrix, as a rule does, or a comment like one above the first. An empty line
// may.
void RowCollector::check_gap(size_t next_row) {
  bool is_gap = false;
  for (size_t line = last_line_ + 1; line < next_row; ++line) {
    const std::string& comment = text_.comments[line];
    if (has_letter(text_.lines[line])) check_is_no_row(line, text_.lines[line]);
    if (has_letter(text_.lines[line]) ||
        (!comment.empty() && comment.find_first_not_of("-=_* ") == std::string::npos) ||
        (names_a_code(comment) &&
         std::any_of(text_.comments.begin(), text_.comments.begin() + first_line_, names_a_code)))
      text_.reject_second_matrix(line);
    is_gap = is_gap || (!text_.is_layout[line] && is_empty_row(text_.lines[line]));
  }
  if (is_gap) gaps_.push_back(last_line_ + 1);
}

void RowCollector::add_row(const Pieces& pieces) {
  std::vector<bool> bits;
  std::vector<size_t> bars;
  for (auto [line, piece] : pieces) {
    // For mere vectors, what stands before a bar is more likely an id.
    for (size_t bar = 0; text_.reading.is_code && (bar = piece.find('|')) != std::string_view::npos;
         piece.remove_prefix(bar + 1)) {
      add_entries(line, piece.substr(0, bar), bits);
      bars.push_back(bits.size());
    }
    add_entries(line, piece, bits);
  }
  if (bits.empty()) return;
  std::erase_if(bars, [&](size_t bar) { return bar == 0 || bar == bits.size(); });
  if (bars.size() == 1 && 2 * bars[0] == bits.size() && bits.size() > 2) ++halved_rows_;
  if (matrix_.rows.empty()) {
    matrix_.columns = bits.size();
    first_line_ = pieces.front().first;
  } else if (text_.reading.is_code) {
    check_gap(pieces.front().first);
  }
  if (bits.size() != matrix_.columns) {
    text_.reject(pieces[0].first,
                 "this row has {} entries, but the first row, in line {}, has {}; make all rows equally long{}",
                 bits.size(), first_line_ + 1, matrix_.columns,
                 gaps_.size() == 1 ? ", and give a second matrix its own file" : "");
  }
  last_line_ = pieces.back().first;
  if (bits.size() > max_matrix_columns)
    text_.reject(pieces[0].first, "the row is longer than the limit of {}", max_matrix_columns);
  Row& row = matrix_.rows.emplace_back(zero_row(bits.size()));
  for (size_t column = 0; column < bits.size(); ++column) {
    if (bits[column]) flip(row, column);
  }
}

/// Whether words have about a row's number of characters, most of which are entries or look like them.
bool RowCollector::has_slips(const std::vector<std::string_view>& words) const {
  size_t characters = 0;
  size_t entries = 0;
  size_t alike = 0;
  for (const std::string_view word : words) {
    characters += std::ranges::count_if(word, [](unsigned char c) { return c >> 6 != 2; });  // UTF-8 continues so.
    entries += std::ranges::count(word, '0') + std::ranges::count(word, '1');
    alike += std::ranges::count_if(word, [](char c) { return c == 'o' || c == 'l' || c == 'i'; });
  }
  return characters + 2 >= matrix_.columns && characters <= matrix_.columns + 2 && characters > 1 &&
         (2 * entries > characters || entries + alike == characters);
}

/// A supposed title with a row's number of cells, and entries among them, is a row with a bad cell.
void RowCollector::check_is_no_row(size_t line, std::string_view text) const {
  const auto words = split(text, cell_separators);
  const auto is_size = [](std::string_view word) { return parse_number<size_t>(word) > 1; };
  const auto is_row = [&](std::string_view word) {
    return word.size() == matrix_.columns && word.find_first_not_of("01") == std::string_view::npos;
  };
  const size_t entries = std::count_if(words.begin(), words.end(), is_entry);
  const bool bad_cell =
      words.size() == matrix_.columns && entries > 0 && std::none_of(words.begin(), words.end(), is_size);
  if (matrix_.columns > 1 &&
      (bad_cell || has_slips(words) || entries >= matrix_.columns || std::any_of(words.begin(), words.end(), is_row))) {
    text_.reject(line, "{} looks like a row, but holds or stands among words that are not 0 or 1", excerpt(text));
  }
}

void RowCollector::note_gaps() {
  // Where every row is followed by one, they are just line ends.
  if (!gaps_.empty() && gaps_.size() + 1 < count()) {
    text_.notes.push_back(text_.at(
        gaps_[0], "the rows above and below are read as one matrix; if a second starts here, give it its own file"));
  }
}

BitMatrix RowCollector::finish() {
  if (matrix_.rows.empty()) {
    for (const auto& [line, words] : passed_over_) {
      if (std::ranges::count_if(split(words, cell_separators), is_entry) > 2)
        text_.reject(line, "{} has words beside its entries; take out columns of remarks", excerpt(words));
    }
    const auto is_pauli = [](const auto& piece) {
      return piece.second.find_first_not_of("ixyz_+- ") == std::string::npos;
    };
    refuse("{} holds no matrix; give rows of 0 and 1{}.", text_.name,
           std::ranges::any_of(passed_over_, is_pauli)
               ? ", and for stabilizers the two matrices of 'hnstune distance --css'"
               : "");
  }
  for (const auto& [line, words] : passed_over_) check_is_no_row(line, words);
  if (text_.reading.is_code) note_gaps();
  text_.first_row = first_line_;
  text_.is_halved = halved_rows_ == count();
  return std::move(matrix_);
}

}  // namespace hnstune
