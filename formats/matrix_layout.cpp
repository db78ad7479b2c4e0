// Takes off what tools print around the rows of a matrix: comments, rules, sizes and wrapping.
#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "formats/matrix_text.hpp"
#include "formats/text_cells.hpp"

namespace hnstune {
namespace {

using hamming::made_of;

ptrdiff_t depth_of(std::string_view line) { return std::ranges::count(line, '[') - std::ranges::count(line, ']'); }

/// GAP ends a line that goes on with a backslash, and MATLAB within brackets with three dots.
void join_continued_lines(MatrixText& text) {
  ptrdiff_t depth = 0;
  for (size_t i = 0; i < text.lines.size(); ++i) {
    std::string& line = text.lines[i];
    for (size_t next = i + 1; next < text.lines.size(); ++next) {
      const std::string_view rest = trim(line);
      const bool has_dots = rest.ends_with("...") && depth + depth_of(rest) > 0;
      if (!has_dots && (!rest.ends_with('\\') || rest.ends_with("\\\\"))) break;
      line.resize(line.rfind(has_dots ? "..." : "\\"));
      line += std::exchange(text.lines[next], "");
      text.is_layout[next] = true;
    }
    depth += depth_of(line);
  }
}

/// Not within another comment, or a path such as codes/*.txt.
size_t comment_start(std::string_view line) {
  const size_t at = line.find("/*");
  const bool starts = at < std::min(line.find_first_of("#%"), line.find("//")) &&
                      (at == 0 || made_of(line.substr(at - 1, 1), " \t,;[]01"));
  return starts ? at : std::string::npos;
}

/// Those of Magma and C, and of MATLAB.
void take_block_comments(MatrixText& text) {
  std::string_view closing;
  for (size_t i = 0; i < text.lines.size(); ++i) {
    std::string& line = text.lines[i];
    if (closing.empty() && trim(line) == "%{") closing = "%}";
    for (size_t from = 0; !closing.empty() || (from = comment_start(line)) != std::string::npos;) {
      if (closing.empty()) closing = "*/";
      const size_t end = line.find(closing, from);
      const size_t length = end == std::string::npos ? end : end + 2 - from;
      text.comments[i] += line.substr(from, length);
      line.erase(from, length);
      if (end == std::string::npos) break;
      closing = "";
    }
    if (!closing.empty() && i + 1 == text.lines.size()) text.reject(i, "a comment is never closed");
  }
}

/// A title such as "[7,4,3]" passes for a row, unless the rows below have as many entries as it says.
void take_code_name(MatrixText& text) {
  const auto is_row = [](const std::string& line) { return !is_empty_row(line) && !is_prose(line); };
  const auto first = std::ranges::find_if(text.lines, is_row);
  if (first == text.lines.end() || first->size() > 40 || !trim(*first).starts_with('[')) return;
  const auto next = std::find_if(first + 1, text.lines.end(), is_row);
  const Words numbers = split(*first, "[], ;\t");
  if (next == text.lines.end() || numbers.size() < 2 || numbers.size() > 3 || depth_of(*first) != 0) return;
  const ptrdiff_t entries = std::ranges::count(*next, '0') + std::ranges::count(*next, '1');
  if (entries > 3 && parse_number<ptrdiff_t>(numbers[0]) == entries) text.make_comment(first - text.lines.begin());
}

/// Sage's and Markdown's rules go. A bare one may stand between two matrices, and stays as a comment.
void take_comments_and_rules(MatrixText& text) {
  for (size_t i = 0; i < text.lines.size(); ++i) {
    std::string& line = text.lines[i];
    const size_t comment = std::min({line.find('#'), line.find('%'), line.find("//"), line.size()});
    for (const std::string_view error : {"#n/a", "#div/", "#value!", "#ref!", "#name?", "#num!", "#null!"}) {
      if (line.find(error, comment) != std::string::npos)
        text.reject(i, "a spreadsheet's error value stands in place of 0 or 1");
    }
    text.comments[i] += line.substr(comment);
    line.resize(comment);
    const std::string_view rest = trim(line, " \t,;");
    const bool is_rule =
        made_of(rest, "-=_*+|:[] ") && (rest.find("--") != std::string::npos || rest.find("==") != std::string::npos ||
                                        rest.find("-+") != std::string::npos);
    if (is_rule && made_of(rest, "-=_* ")) text.comments[i] = rest;
    if (is_rule || is_among(rest, {">>", "\\hline"}) || rest.starts_with("```") ||
        (rest.starts_with("\\end{") && rest.find('^') == std::string::npos)) {
      line.clear();
      text.is_layout[i] = true;
    }
  }
}

/// "Columns 14 through 20", "Columns 14 and 15", "Column 14" or "[,14] [,15]": the first and the last.
std::optional<std::pair<size_t, size_t>> column_range(std::string_view line) {
  const bool is_from_r = trim(line).starts_with("[,");
  if (!is_from_r && !trim(line).starts_with("column")) return std::nullopt;
  const Words words = split(line, " \t:,;[]");
  if (is_from_r ? words.empty() : words.size() != 2 && (words.size() != 4 || !is_among(words[2], {"through", "and"})))
    return std::nullopt;
  const auto first = parse_number<size_t>(words[is_from_r ? 0 : 1]);
  const auto last = parse_number<size_t>(words.back());
  return first && last ? std::optional(std::pair(*first, *last)) : std::nullopt;
}

/// MATLAB, Octave and R show a wide matrix in blocks of columns. Later blocks are appended to the rows of the first.
void join_column_blocks(MatrixText& text) {
  std::vector<size_t> rows;
  std::optional<size_t> heading;
  size_t columns = 0;
  size_t width = 0;
  size_t row = 0;
  const auto end_block = [&] {
    if (heading && row != rows.size())
      text.reject(*heading, "this block of columns has {} rows, but the first has {}", row, rows.size());
  };
  for (size_t i = 0; i < text.lines.size(); ++i) {
    std::string& line = text.lines[i];
    if (const auto range = column_range(line)) {
      end_block();
      if (heading && range->first == 1) text.reject_second_matrix(i);
      if (range->first != columns + 1)
        text.reject(i, "the block from column {} on is missing before this one", columns + 1);
      width = range->second - std::exchange(columns, range->second);
      heading = i;
      row = 0;
      line.clear();
    } else if (heading && !is_empty_row(line)) {
      if (const size_t label = line.find(",]"); label != std::string::npos) line.erase(0, label + 2);
      if (is_prose(line) && row == rows.size() && row > 0) text.reject_second_matrix(i);
      if (split(line, cell_separators).size() != width)
        text.reject(i, "this row should have {} entries, as its heading says", width);
      if (width == columns) {
        rows.push_back(i);
      } else if (row < rows.size()) {
        text.lines[rows[row]] += ' ' + std::exchange(line, "");
      }
      ++row;
    }
  }
  end_block();
}

/// The first line that is no title, or the end. Nothing if it has brackets or stands within some.
std::optional<size_t> first_bare_row(const MatrixText& text) {
  ptrdiff_t depth = 0;
  for (size_t i = 0; i < text.lines.size(); ++i) {
    const std::string& line = text.lines[i];
    if (!is_empty_row(line) && !is_prose(line))
      return depth > 0 || line.find_first_of("[{") != std::string::npos ? std::nullopt : std::optional(i);
    depth += depth_of(line);
  }
  return text.lines.size();
}

/// Q-Extension's "? k n q name", or two or three numbers that cannot be entries.
std::optional<SizeLine> take_size_line(MatrixText& text) {
  std::optional<SizeLine> size;
  const size_t first = first_bare_row(text).value_or(SIZE_MAX);
  for (size_t i = 0; i < text.lines.size(); ++i) {
    const std::string_view line = trim(text.lines[i], " \t,;");
    const bool is_marked = line.starts_with('?');
    if (i > first && !size) break;
    if (line.empty() || (!is_marked && (line.size() > 40 || (i != first && !size)))) continue;
    Words words = split(line, is_marked ? "? \t,;" : "x \t,;");
    if (is_marked) words.resize(3);
    std::vector<uint64_t> numbers;
    for (const std::string_view word : words) {
      if (const auto number = parse_number<uint64_t>(word); number && !word.starts_with('0'))
        numbers.push_back(*number);
    }
    if (numbers.size() != words.size() || numbers.size() < 2 || numbers.size() > 3 || std::ranges::max(numbers) < 2)
      continue;
    if (size) {
      if (is_marked || numbers.size() == size->numbers.size()) text.reject_second_matrix(i);
      continue;
    }
    if (is_marked && numbers[2] != 2) text.reject(i, "the field is GF({}), but only GF(2) is supported", numbers[2]);
    if (is_marked) numbers.pop_back();
    size = {i, std::string(line), numbers};
    text.lines[i].clear();
  }
  return size;
}

}  // namespace

std::optional<SizeLine> strip_layout(MatrixText& text) {
  text.is_layout.resize(text.lines.size());
  join_continued_lines(text);
  take_block_comments(text);
  take_comments_and_rules(text);
  take_code_name(text);
  join_column_blocks(text);
  if (auto first = first_bare_row(text); first && text.reading.is_code) {
    // Short rows with long labels are all prose.
    while (*first > 0 && (*first == text.lines.size() || is_empty_row(text.lines[*first]))) --*first;
    if (*first < text.lines.size() && !is_empty_row(text.lines[*first]) &&
        text.lines[*first].find('[') == std::string::npos)
      strip_frame(text, *first);
  }
  return take_size_line(text);
}

void check_size(MatrixText& text, const SizeLine& size, const BitMatrix& matrix) {
  std::vector<uint64_t> rest = size.numbers;
  const size_t k = matrix.rows.size();
  const size_t n = matrix.columns;
  const auto pair =
      std::ranges::adjacent_find(rest, [&](uint64_t a, uint64_t b) { return std::minmax(a, b) == std::minmax(k, n); });
  if (pair == rest.end() || (rest.size() == 3 && n == 3)) {
    text.reject(size.line, "{} is neither a row of 0 and 1, nor the size of the {} by {} matrix below it",
                excerpt(size.text), k, n);
  }
  const bool is_n_k_d = pair == rest.begin() && rest[0] > rest[1];
  rest.erase(pair, pair + 2);
  if (rest.empty() || rest[0] == 2) return;
  if (!is_n_k_d)
    text.reject(size.line, "the {} beside the size would be the field GF({}), but only GF(2) is supported", rest[0],
                rest[0]);
  text.notes.push_back(text.at(size.line, "the {} after n and k is taken for a distance, and not for the field GF({})",
                               rest[0], rest[0]));
}

}  // namespace hnstune
