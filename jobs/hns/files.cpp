#include "jobs/hns/files.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "formats/npz.hpp"

namespace hnstune::hns {
namespace {

std::unique_ptr<Input> open_numbers(const std::string& path) {
  auto in = std::make_unique<Input>(file_name(path));
  return is_npz(in->bytes->ahead()) ? Npz(*in).open_only() : std::move(in);
}

/// The integer that 12, 12.0 or 1.2e1 spells. It goes by the digits, since a double would round those above 2^53.
std::optional<int64_t> parse_whole(std::string_view word) {
  if (const auto plain = parse_number<int64_t>(word)) return plain;
  if (!std::isfinite(parse_number<double>(word).value_or(NAN))) return std::nullopt;
  const size_t mark = std::min(word.find_first_of("eE"), word.size());
  std::string digits(word.substr(0, mark));
  if (digits.find_first_of("123456789") == std::string::npos) return 0;
  // The zeros to append, or to take away if negative.
  const auto zeros = mark == word.size() ? 0 : parse_number<int16_t>(trim(word.substr(mark + 1), "+"));
  if (!zeros) return std::nullopt;
  int shift = *zeros;
  if (const size_t point = digits.find('.'); point != std::string::npos)
    shift -= static_cast<int>(digits.erase(point, 1).size() - point);
  for (; shift < 0 && digits.back() == '0'; ++shift) digits.pop_back();
  return shift < 0 ? std::nullopt : parse_number<int64_t>(digits.append(shift, '0'));
}

bool may_group_thousands(std::string_view word) {
  if (word.starts_with('-')) word.remove_prefix(1);
  return word.ends_with(".000") && word.size() > 4 && word.size() <= 7 && word[0] != '0';
}

}  // namespace

NumberReader::NumberReader(const std::string& path) : in_(open_numbers(path)), lines_(*in_, name(), 4096) {
  if (!in_->bytes->ahead().starts_with(npy_first_byte)) return;
  npy_ = read_npy_header(*in_, name());
  if (npy_->type.kind == 'b' || npy_->shape.size() != 2 || npy_->shape[1] != 4)
    refuse("{} holds {}; save digits of shape (N, 4), or text with one integer a line.", name(), npy_->description);
}

std::optional<Number> NumberReader::next_line() {
  std::string empty_line;
  while (const auto line = lines_.next()) {
    // A separator before the digits would shift the column, and one among them is ambiguous; those after are padding.
    std::string_view word = trim(line->substr(0, line->find_last_not_of(" \t,;") + 1), " \t\"");
    // What spreadsheets and data frames write for a missing value is no comment and no title.
    const bool missing =
        (word.starts_with('#') && word.size() > 1 && std::isupper(static_cast<unsigned char>(word[1])) != 0 &&
         word.find(' ') == std::string_view::npos) ||
        (count_ == 0 && std::string_view(" na n/a null none ").find(" " + lower(word) + " ") != std::string_view::npos);
    if (word.empty() && count_ > 0 && gap_.empty() && empty_line.empty()) empty_line = lines_.where();
    if (word.empty() || (word[0] == '#' && !missing)) continue;
    const bool wordy =
        std::isalpha(static_cast<unsigned char>(word[0])) != 0 && !parse_number<double>(word) && !missing;
    if (count_ == 0 && wordy) {
      ++skipped_;
      continue;
    }
    if (word.size() > 1 && word[0] == '+' && word[1] != '-') word.remove_prefix(1);
    if (!empty_line.empty()) gap_ = empty_line;
    if (doubt_.empty() && may_group_thousands(word)) doubt_ = lines_.where();
    const auto value = parse_whole(word);
    if (const auto number = value ? encode(*value) : std::nullopt) return number;
    bad_line_ = fmt::format("{}: element {}, {}, is not an integer from {} to {}, written as 1200, 1200.0 or 1.2e3.",
                            lines_.where(), count_, excerpt(word), smallest, largest);
    return Number{NAN, 0, 0, 0};
  }
  if (count_ == 0 && skipped_ > 0) refuse("{} holds words but no number; give one integer a line.", name());
  return std::nullopt;
}

void NumberReader::read_digits(uint64_t first, std::span<Number> numbers) {
  const ScalarType type = npy_->type;
  if (type == ScalarType{'f', 4})
    return read_npy_rows(*in_, *npy_, first, numbers.size(), reinterpret_cast<char*>(numbers.data()), name());
  first_stored_ = first;
  stored_.resize(4 * numbers.size() * type.bytes);
  read_npy_rows(*in_, *npy_, first, numbers.size(), stored_.data(), name());
  for (size_t i = 0; i < 4 * numbers.size(); ++i) {
    const double digit = type.read(&stored_[i * type.bytes]);
    // Rounding to float must not make a valid digit of one that is not.
    const bool exact = std::abs(digit) < top_limit && static_cast<float>(digit) == digit;
    numbers[i / 4][i % 4] = exact ? static_cast<float>(digit) : NAN;
  }
}

size_t NumberReader::read(std::span<Number> block) {
  const uint64_t first = count_;
  if (npy_) {
    count_ = std::min(first + block.size(), npy_->shape[0]);
    read_digits(first, block.first(count_ - first));
    if (count_ == npy_->shape[0] && !npy_->fortran_order && in_->peek() != EOF)
      refuse("{} goes on after the {} numbers that its header announces.", name(), count_);
  }
  for (std::optional<Number> number;
       !npy_ && count_ - first < block.size() && bad_line_.empty() && (number = next_line());) {
    block[count_++ - first] = *number;
  }
  return count_ - first;
}

std::string NumberReader::explain(uint64_t index, const Number& digits) const {
  if (!npy_) return bad_line_;
  std::array<double, 4> stored{};
  for (size_t i = 0; i < 4 && !stored_.empty(); ++i)
    stored[i] = npy_->type.read(&stored_[(4 * (index - first_stored_) + i) * npy_->type.bytes]);
  return fmt::format(
      "{}: element {}, [{}], is not a valid number: digits are whole and below 2^24 in size, and except for 'hns "
      "normalize' the low three are 0 to 999.",
      name(), index,
      stored_.empty() ? fmt::to_string(fmt::join(digits, ", ")) : fmt::to_string(fmt::join(stored, ", ")));
}

double NumberReader::share_read() {
  if (npy_) return static_cast<double>(count_) / static_cast<double>(std::max<uint64_t>(npy_->shape[0], 1));
  if (!*in_) return 1;
  const auto size = static_cast<double>(in_->bytes->expected_bytes());
  return size == 0 ? 0 : std::min(static_cast<double>(in_->tellg()) / size, 1.0);
}

std::optional<uint64_t> NumberReader::expected_numbers() const {
  if (npy_) return npy_->shape[0];
  return in_->bytes->is_plain() ? std::optional(in_->bytes->expected_bytes() / 2) : std::nullopt;
}

NumberWriter::NumberWriter(int fd, Format format) : rows_(fd, format == Format::json ? "values" : "") {
  if (format == Format::npy) npy_.emplace(fd, ScalarType{'f', 4}, 4);
}

void NumberWriter::write(std::span<const Number> numbers) {
  if (npy_) return npy_->write(numbers.data(), numbers.size());
  for (const Number& number : numbers) {
    if (rows_.is_json()) {
      rows_.row(FMT_COMPILE("\"{}\""), decode(number).value());
    } else {
      rows_.row(FMT_COMPILE("{}"), decode(number).value());
    }
  }
}

void NumberWriter::finish() { npy_ ? npy_->finish() : rows_.finish(); }

}  // namespace hnstune::hns
