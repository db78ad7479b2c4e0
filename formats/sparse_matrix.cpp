// The two formats that state their sizes: MatrixMarket and alist.
#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "formats/matrix_text.hpp"

namespace hnstune {
namespace {

/// Hands out the lines of whole numbers, passing over comments, empty lines and a title.
class NumberLines {
 public:
  explicit NumberLines(const MatrixText& text) : text_(text), lines_(text.lines) {}

  template <class... Args>
  [[noreturn]] void reject(fmt::format_string<Args...> problem, Args&&... args) const {
    text_.reject(line(), problem, std::forward<Args>(args)...);
  }

  /// Of the numbers given last, counted from 0.
  [[nodiscard]] size_t line() const { return at_ - 1; }

  bool at_end() {
    const auto is_prose = [&](std::string_view line) {
      return line.empty() || line[0] == '%' || line[0] == '#' ||
             (!started_ && std::isalpha(static_cast<unsigned char>(line[0])) != 0);
    };
    while (at_ < lines_.size() && is_prose(trim(lines_[at_], " \t,;"))) ++at_;
    return at_ == lines_.size();
  }

  /// `count` of them, or any number for zero.
  std::vector<uint64_t> next(size_t count = 0) {
    if (at_end()) reject("the file ends before all the entries that it announces");
    started_ = true;
    std::vector<uint64_t> numbers;
    for (const std::string_view word : split(lines_[at_++], " \t,;")) {
      const double number = parse_number<double>(word).value_or(-1);
      if (!(number >= 0 && number < 1e15) || number != std::floor(number))
        reject("{} is not 0, 1 or an index", excerpt(word));
      numbers.push_back(static_cast<uint64_t>(number));
    }
    if (count != 0 && numbers.size() != count) reject("expected {} numbers, not {}", count, numbers.size());
    return numbers;
  }

  /// An alist's last lists may be nothing but padding.
  void finish(std::string_view padding = "") {
    while (!at_end() && lines_[at_].find_first_not_of(padding) == std::string::npos) ++at_;
    if (at_end()) return;
    ++at_;
    reject("there are more entries than the file announces; if a second matrix starts here, give it its own file");
  }

  /// Row and column count from 1.
  void set(BitMatrix& matrix, uint64_t row, uint64_t column, uint64_t entry) const {
    if (row - 1 >= matrix.rows.size() || column - 1 >= matrix.columns)
      reject("({}, {}) lies outside the matrix", row, column);
    if (entry > 1) reject("the entry {} is not 0 or 1", entry);
    if (bit(matrix.rows[row - 1], column - 1)) reject("({}, {}) is given twice", row, column);
    if (entry == 1) flip(matrix.rows[row - 1], column - 1);
  }

 private:
  const MatrixText& text_;
  const std::vector<std::string>& lines_;
  size_t at_ = 0;
  bool started_ = false;
};

}  // namespace

BitMatrix parse_matrix_market(MatrixText& text) {
  const std::string& name = text.name;
  const std::string& banner = *std::ranges::find_if(
      text.lines, [](const std::string& line) { return trim(line).starts_with("%%matrixmarket"); });
  const auto says = [&](const char* word) { return banner.find(word) != std::string::npos; };
  if (says("complex") || says("skew")) refuse("{}: a complex or skew-symmetric matrix is not one over GF(2).", name);
  NumberLines numbers(text);
  const auto sizes = numbers.next(says("coordinate") ? 3 : 2);
  text.first_row = numbers.line();
  BitMatrix matrix = zero_matrix(sizes[0], sizes[1], name);
  const bool symmetric = says("symmetric");
  const auto set = [&](uint64_t i, uint64_t j, uint64_t entry) {
    numbers.set(matrix, i, j, entry);
    if (symmetric && i != j) numbers.set(matrix, j, i, entry);
  };
  if (says("coordinate")) {
    const bool pattern = says("pattern");
    for (uint64_t i = 0; i < sizes[2]; ++i) {
      const auto entry = numbers.next(pattern ? 2 : 3);
      set(entry[0], entry[1], pattern ? 1 : entry[2]);
    }
  } else {
    for (uint64_t column = 1; column <= sizes[1]; ++column) {
      for (uint64_t row = symmetric ? column : 1; row <= sizes[0]; ++row) set(row, column, numbers.next(1)[0]);
    }
  }
  numbers.finish();
  return matrix;
}

bool looks_like_alist(const MatrixText& text) {
  try {
    NumberLines numbers(text);
    const uint64_t columns = numbers.next(2)[0];
    numbers.next(2);
    return columns > 2 && numbers.next().size() == columns;
  } catch (const Error&) {
    return false;
  }
}

BitMatrix parse_alist(const MatrixText& text) {
  NumberLines numbers(text);
  const auto sizes = numbers.next(2);
  if (text.reading.alist.empty() && sizes[0] < sizes[1]) {
    numbers.reject(
        "in the usual order these are {} bits and {} checks, so the file may be transposed; give --alist rows-first "
        "for a code of length {}, or --alist columns-first",
        sizes[0], sizes[1], sizes[1]);
  }
  const size_t by_rows = text.reading.alist == "rows-first" ? 0 : 1;
  const auto empty = [&] { return zero_matrix(sizes[by_rows], sizes[1 - by_rows], text.name); };
  std::array<BitMatrix, 2> views{empty(), empty()};
  numbers.next(2);
  const std::array weights{numbers.next(sizes[0]), numbers.next(sizes[1])};
  // The matrix stands twice, by columns and by rows. Lists may be padded with zeros, and an empty one may be blank.
  for (size_t view = 0; view < 2; ++view) {
    for (uint64_t own = 1; own <= sizes[view]; ++own) {
      std::vector<uint64_t> others;
      while (weights[view][own - 1] > 0 && others.empty()) {
        others = numbers.next();
        std::erase(others, 0);
      }
      if (others.size() != weights[view][own - 1]) numbers.reject("expected {} indices", weights[view][own - 1]);
      for (const uint64_t other : others)
        numbers.set(views[view], view == by_rows ? own : other, view == by_rows ? other : own, 1);
    }
  }
  if (views[0].rows != views[1].rows) numbers.reject("the lists by row and by column disagree");
  numbers.finish("0 \t,;");
  return std::move(views[0]);
}

}  // namespace hnstune
