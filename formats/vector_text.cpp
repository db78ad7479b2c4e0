// Text with a vector on each line, which streams: FPS, hashes with their ids, and plain rows of 0 and 1.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "core/error.hpp"
#include "core/text.hpp"
#include "formats/lines.hpp"
#include "formats/matrix_file.hpp"
#include "formats/text_cells.hpp"
#include "formats/text_layout.hpp"
#include "formats/vector_file.hpp"

namespace hnstune::hamming {
namespace {

/// Up to this size, rows of 0 and 1 go to the matrix reader, which knows more forms but is slow and holds them all.
constexpr uint64_t small_matrix_bytes = 1 << 22;

/// A table of hashes may have so many columns of 0 and 1 besides.
constexpr size_t most_flags = 32;

/// What each character adds to a byte as its first digit and as its second. One that is no digit adds `not_hex`.
using DigitTable = std::array<std::array<uint16_t, 256>, 2>;
constexpr uint16_t not_hex = 0x100;

constexpr DigitTable digit_table(bool lowest_bit_first) {
  DigitTable table{};
  for (auto& place : table) place.fill(not_hex);
  for (const std::string_view digits : {"0123456789abcdef", "0123456789ABCDEF"}) {
    for (uint8_t value = 0; value < 16; ++value) {
      const auto c = static_cast<unsigned char>(digits[value]);
      table[0][c] = lowest_bit_first ? mirrored(value << 4) : value << 4;
      table[1][c] = lowest_bit_first ? mirrored(value) : value;
    }
  }
  return table;
}

constexpr DigitTable hash_table = digit_table(false);
constexpr DigitTable fps_table = digit_table(true);

bool is_padding(char c) { return c == ' ' || c == '\t' || c == ',' || c == ';' || c == '|' || c == '"'; }

std::string unquoted(std::string_view cell) {
  if (cell.size() < 2 || cell.front() != '"' || cell.back() != '"') return std::string(cell);
  std::string text;
  for (size_t i = 1; i + 1 < cell.size(); i += cell.substr(i).starts_with("\"\"") ? 2 : 1) text += cell[i];
  return text;
}

bool starts_with_vector(std::string_view line, bool decimal) {
  line = trim(line, cell_padding);
  const size_t end = std::min(line.find_first_of(cell_padding), line.size());
  return !has_hash(line.substr(end), decimal) &&
         (has_hash(line.substr(0, end), decimal) || count_of(line, isalpha) == 0);
}

/// The first lines of a text, without those that are empty or comments.
struct Sample {
  explicit Sample(Input& in, bool decimal = false) {
    LineReader reader(in, in.file.name, max_matrix_bytes);
    for (std::optional<std::string_view> line; lines.size() < 1000 && bytes < 1 << 20 && (line = reader.next());) {
      const std::string_view text = trim(*line, cell_padding);
      if (!num_bits && lower(text.substr(0, 9)) == "#num_bits")
        num_bits = parse_number<int64_t>(trim(text.substr(9), " =")).value_or(-1);
      is_fps = is_fps || (lines.empty() && lower(text.substr(0, 5)) == "#fps1");
      if (is_blank_or_comment(*line) && (is_fps || !starts_like_id(*line) || !has_hash(*line, decimal))) continue;
      lines.push_back({reader.number(), std::string(*line)});
      bytes += line->size() + 1;
    }
    // A line such as "#seed 12345678" can be a record only where ids come first.
    const auto is_commented = [](const NumberedLine& line) { return is_blank_or_comment(line.text); };
    const auto last = std::find_if_not(lines.rbegin(), lines.rend(), is_commented);
    if (last != lines.rend() && starts_with_vector(last->text, decimal)) std::erase_if(lines, is_commented);
    file_bytes = in.bytes->expected_bytes();
    expected_lines = reader.next() ? file_bytes / (bytes / lines.size()) : lines.size();
  }

  std::vector<NumberedLine> lines;
  std::optional<int64_t> num_bits;
  bool is_fps = false;
  uint64_t bytes = 0, file_bytes = 0, expected_lines = 0;
};

class TextFile : public VectorFile {
 public:
  /// `fps_bits` is zero for any other format.
  TextFile(std::unique_ptr<Input> in, const Sample& sample, TextLayout layout, int64_t fps_bits = 0)
      : in_(std::move(in)), layout_(std::move(layout)), fps_(fps_bits > 0) {
    const bool hex = layout_.digits == Digits::hex;
    const bool decimal = layout_.digits == Digits::decimal;
    bits = fps_ ? fps_bits : decimal ? 64 : static_cast<int64_t>(layout_.width) * (hex ? 4 : 1);
    if (bits > max_bits) refuse("{} has vectors of {} bits; the limits are 1 and {}.", in_->file.name, bits, max_bits);
    declares_order = fps_ || (!hex && !decimal);
    whole_bytes = fps_ ? !sample.num_bits : !declares_order && bits % 8 == 0;
    word_bytes = decimal ? 8 : 1;
    is_number = !declares_order;
    column =
        fps_ || layout_.digits == Digits::spaced_bits || layout_.digits == Digits::bit_columns ? 0 : layout_.column + 1;
    has_ids = layout_.has_ids;
    has_asked_ids = layout_.has_asked_ids;
    expected_vectors = sample.expected_lines;
    notes = layout_.notes;
    restart();
  }

  void rewind() override { restart(); }

  Ids ids() override {
    Ids all;
    restart();
    while (has_ids && next_record()) all.push_back(id());
    restart();
    return all;
  }

 private:
  void restart() {
    in_->go_to(0);
    lines_.emplace(*in_, in_->file.name, 4 * max_bits);
  }

  /// Whether a line that starts with # is a record all the same.
  [[nodiscard]] bool starts_with_id(std::string_view line) const {
    if (layout_.column == 0 || !starts_like_id(line)) return false;
    if (layout_.separator != ' ')
      return line.find(layout_.separator) != std::string_view::npos || has_hash(line, false);
    if (has_hash(line, false)) return true;
    const std::string_view last = split(line).back();
    if (layout_.digits != Digits::decimal || !is_numeric(last)) return false;
    if (last != "0" && last != "-1" && !trim(line).starts_with('"'))  // Blank images have these hashes.
      refuse("{} may be a comment or a name with its hash; put a blank after the #, or quote the name.",
             lines_->where());
    return true;
  }

  /// Sets `line_`, and `cell_` to the vector in it.
  bool next_record() {
    while (const auto line = lines_->next()) {
      if (lines_->number() < layout_.first_line || (is_blank_or_comment(*line) && !starts_with_id(*line))) continue;
      line_ = *line;
      if (layout_.separator != ' ' && line_.find('"') != std::string_view::npos) {
        split_cells(line_, layout_.separator, cells_);
        check_quotes(cells_, in_->file.name, lines_->number());
      }
      if (layout_.digits == Digits::spaced_bits) {
        cell_ = line_.substr(0, line_.find_first_of("#%"));
      } else if (layout_.column == 0 && layout_.digits != Digits::bit_columns) {
        cell_ = first_cell();
      } else {
        split_cells(line_, layout_.separator, cells_);
        cell_ = layout_.last ? cells_.back() : layout_.column < cells_.size() ? cells_[layout_.column] : "";
      }
      return true;
    }
    return false;
  }

  [[nodiscard]] std::string_view first_cell() const {
    std::string_view rest = line_;
    if (layout_.separator != ' ' && rest[0] == layout_.separator) return {};
    while (is_padding(rest[0])) rest.remove_prefix(1);
    // Where the cell ends as it should, its characters are looked at only once, when they are decoded.
    const size_t end = layout_.width + (rest.starts_with("0x") ? 2 : 0);
    const bool as_expected = layout_.digits != Digits::decimal && end > 0 && end <= rest.size() &&
                             (end == rest.size() || is_padding(rest[end]));
    return rest.substr(0, as_expected ? end : std::find_if(rest.begin(), rest.end(), is_padding) - rest.begin());
  }

  std::string id() {
    if (layout_.id_column) {
      split_cells(line_, layout_.separator, cells_);
      return *layout_.id_column < cells_.size() ? unquoted(cells_[*layout_.id_column]) : "";
    }
    const size_t start = cell_.empty() ? 0 : cell_.data() - line_.data();
    std::string_view rest = layout_.column == 0 ? line_.substr(start + cell_.size()) : line_.substr(0, start);
    if (layout_.column == 0 && rest.starts_with('"')) rest.remove_prefix(1);
    // FPS may have more fields after the id.
    if (fps_ && rest.starts_with('\t')) return unquoted(trim(rest.substr(1, rest.find('\t', 1) - 1)));
    return unquoted(trim(rest, layout_.separator == ' ' ? " \t,;" : std::string(" \t") + layout_.separator));
  }

  size_t read_stored(uint8_t* to, size_t stride, size_t most) override {
    size_t count = 0;
    for (; count < most && next_record(); ++count, to += stride) {
      switch (layout_.digits) {
        case Digits::hex: decode_hex(digits_of(cell_), to); break;
        case Digits::decimal: decode_decimal(digits_of(cell_), to); break;
        case Digits::bits: decode_bits(digits_of(cell_), to); break;
        case Digits::spaced_bits: decode_bits(cell_, to); break;
        case Digits::bit_columns: decode_columns(to);
      }
    }
    return count;
  }

  void decode_hex(std::string_view digits, uint8_t* to) const {
    if (digits.size() != layout_.width) reject_hex(digits);
    const DigitTable& table = fps_ ? fps_table : hash_table;
    const auto* from = reinterpret_cast<const unsigned char*>(digits.data());
    const size_t pairs = digits.size() / 2;
    unsigned seen = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < pairs; ++i) {
      const unsigned byte = table[0][from[2 * i]] | table[1][from[2 * i + 1]];
      seen |= byte;
      to[i] = byte;
    }
    if (digits.size() % 2 != 0) {
      seen |= table[0][from[2 * pairs]];
      to[pairs] = table[0][from[2 * pairs]];
    }
    if (seen >= not_hex) reject_hex(digits);
    if (bits % 8 != 0 && (to[bytes() - 1] & 0xff >> bits % 8) != 0)
      refuse("{}: a bit past #num_bits is set.", lines_->where());
  }

  [[noreturn]] void reject_hex(std::string_view digits) const {
    if (digits.empty()) refuse("{}: the hash is missing; fill it in, or remove the line.", lines_->where());
    if (const size_t at = digits.find_first_not_of("0123456789abcdefABCDEF"); at != std::string_view::npos) {
      refuse("{}: {} in {} is not a hexadecimal digit; correct the line, or remove it.", lines_->where(),
             excerpt(digits.substr(at, 1)), excerpt(digits));
    }
    refuse("{}: expected {} hexadecimal digits, not the {} of {}; give all the same length{}.", lines_->where(),
           layout_.width, digits.size(), excerpt(digits), fps_ ? "" : ", padded with leading zeros");
  }

  void decode_decimal(std::string_view digits, uint8_t* to) const {
    std::optional<uint64_t> value = parse_number<uint64_t>(digits);
    if (!value) value = parse_number<int64_t>(digits);
    if (!value)
      refuse(
          "{}: {} is not a decimal integer of 64 bits; save hashes with all their digits, as text or in hexadecimal.",
          lines_->where(), excerpt(digits));
    std::memcpy(to, &*value, sizeof *value);
  }

  void decode_bits(std::string_view digits, uint8_t* to) const {
    std::fill_n(to, bytes(), 0);
    size_t count = 0;
    for (const char c : digits) {
      if ((c | 1) == '1') {
        if (count < layout_.width) to[count / 8] |= (c & 1) << (7 - count % 8);
        ++count;
      } else if (!is_padding(c)) {
        refuse("{}: the entry {} is not 0 or 1; correct it{}.", lines_->where(), excerpt({&c, 1}),
               layout_.digits == Digits::bits ? ", or give --format hex if the file holds hashes" : "");
      }
    }
    if (count != layout_.width) {
      refuse("{}: this row has {} entries, but others have {}; make all rows equally long.", lines_->where(), count,
             layout_.width);
    }
  }

  void decode_columns(uint8_t* to) const {
    if (cells_.size() != layout_.cells) {
      refuse("{}: this row has {} cells, but the header has {}; make all rows equally long.", lines_->where(),
             cells_.size(), layout_.cells);
    }
    std::fill_n(to, bytes(), 0);
    for (size_t i = 0; i < layout_.width; ++i) {
      const std::string_view cell = cells_[layout_.column + i];
      const std::optional<bool> bit = bit_in(cell);
      if (!bit)
        refuse("{}: the entry {} in column {} is not 0 or 1; correct it.", lines_->where(), excerpt(cell),
               layout_.column + i + 1);
      to[i / 8] |= static_cast<int>(*bit) << (7 - i % 8);
    }
  }

  std::unique_ptr<Input> in_;
  TextLayout layout_;
  bool fps_;
  std::optional<LineReader> lines_;
  std::string_view line_, cell_;
  std::vector<std::string_view> cells_;
};

/// For a text with no hashes that is no matrix either, as its `problem` says.
[[noreturn]] void refuse_text(const Sample& sample, const std::string& name, const Reading& reading,
                              std::string_view problem) {
  const NumberedLine& last = sample.lines.back();
  if (last.text.find("{\"") != std::string::npos) refuse("{} is JSON; save it as CSV, with a column of hashes.", name);
  const auto words = split(last.text, cell_padding);
  for (const std::string_view word : words) {
    constexpr double rounded_from = 1e15;  // A spreadsheet keeps 15 digits.
    if (word.find('.') != std::string_view::npos && std::abs(parse_number<double>(word).value_or(0)) >= rounded_from) {
      refuse(
          "{}, line {}: {} is a rounded number, not a hash; save hashes with all their digits, as text or in "
          "hexadecimal.",
          name, last.number, excerpt(word));
    }
  }
  const auto is_short_hash = [&](const NumberedLine& line) {
    const auto own = split(line.text, cell_padding);
    return own.size() <= 2 && own[0].size() == words[0].size() && !number_in(own[0]).empty();
  };
  const bool may_be_hex = reading.encoding == Encoding::unstated && std::ranges::all_of(sample.lines, is_short_hash);
  problem = problem.substr(0, std::min(problem.find("; give rows"), problem.size() - 1));
  refuse(
      "{}; {}.", problem,
      may_be_hex ? "if the file holds hashes, give --format hex" : "give rows of 0 and 1, FPS, or a column of hashes");
}

}  // namespace

std::unique_ptr<VectorFile> open_fps(std::unique_ptr<Input> in) {
  const Sample sample(*in);
  TextLayout layout;
  for (const NumberedLine& line : sample.lines) {
    if (is_blank_or_comment(line.text)) continue;
    const std::string_view record = trim(line.text, cell_padding);
    const size_t end = record.find_first_of(cell_padding);
    if (layout.width == 0) layout.width = digits_of(record.substr(0, end)).size();
    layout.has_ids = layout.has_ids || end != std::string_view::npos;
  }
  const int64_t bits = sample.num_bits.value_or(8 * (layout.width / 2));
  if (bits < 1 || bits > max_bits)
    refuse("{} gives no length from 1 to {} bits, in #num_bits or by a fingerprint.", in->file.name, max_bits);
  layout.width = 2 * ((bits + 7) / 8);
  return std::make_unique<TextFile>(std::move(in), sample, layout, bits);
}

std::unique_ptr<VectorFile> open_text_vectors(std::unique_ptr<Input> in, const Reading& reading,
                                              const VectorFile* set) {
  const Sample sample(*in, reading.encoding == Encoding::decimal);
  if (sample.is_fps) {
    in->go_to(0);
    return open_fps(std::move(in));
  }
  if (sample.lines.empty())
    refuse("{} holds no vectors; give a hash, or a row of 0 and 1, on each line.", in->file.name);
  const bool large = sample.file_bytes > small_matrix_bytes;
  const std::optional<TextLayout> table = find_bit_columns(sample.lines, in->file.name, reading);
  std::optional<TextLayout> layout;
  if (!table || table->width <= most_flags) layout = find_hashes(sample.lines, in->file.name, reading, set, large);
  if (!layout) layout = table;
  if (!layout && large) layout = find_spaced_bits(sample.lines);
  if (!layout || (layout->digits == Digits::bits && !large)) {
    try {  // Strings of bits with ids are no matrix, and go on to their layout.
      return open_matrix_vectors(*in);
    } catch (const Error& error) {
      if (!layout) refuse_text(sample, in->file.name, reading, error.what());
    }
  }
  return std::make_unique<TextFile>(std::move(in), sample, *layout);
}

}  // namespace hnstune::hamming
