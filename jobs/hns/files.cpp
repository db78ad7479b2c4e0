#include "jobs/hns/files.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <filesystem>

#include "core/error.hpp"
#include "core/text.hpp"

namespace hnstune::hns {

NumberReader::NumberReader(const std::string& path)
    : path_(path), file_(open_input(path == "-" ? standard_input_path().string() : path)), lines_(file_, path, 4096) {
  if (static_cast<char>(file_.peek()) != npy_first_byte) return;
  npy_ = read_npy_header(file_, path);
  if (npy_->type != ScalarType{'f', 4} || npy_->shape.size() != 2 || npy_->shape[1] != 4) {
    refuse("{} holds {}; save float32 of shape (N, 4).", path, npy_->description);
  }
}

std::optional<Number> NumberReader::next_line() {
  while (const auto line = lines_.next()) {
    // A separator before the digits would shift the column, and one among them is ambiguous; those after are padding.
    std::string_view word = trim(line->substr(0, line->find_last_not_of(" \t,;") + 1), " \t\"");
    // What spreadsheets and data frames write for a missing value is no comment and no title.
    const bool missing =
        (word.starts_with('#') && word.size() > 1 && std::isupper(static_cast<unsigned char>(word[1])) != 0 &&
         word.find(' ') == std::string_view::npos) ||
        (count_ == 0 && std::string_view(" na n/a null none ").find(" " + lower(word) + " ") != std::string_view::npos);
    if (word.empty() || (word[0] == '#' && !missing)) continue;
    const bool wordy =
        std::isalpha(static_cast<unsigned char>(word[0])) != 0 && !parse_number<double>(word) && !missing;
    if (count_ == 0 && wordy) {
      ++skipped_;
      continue;
    }
    if (word.size() > 1 && word[0] == '+' && word[1] != '-') word.remove_prefix(1);
    const auto value = parse_number<int64_t>(word);
    if (const auto number = value ? encode(*value) : std::nullopt) return number;
    bad_line_ = fmt::format("{}: element {}, {}, is not an integer from {} to {} in plain digits.", lines_.where(),
                            count_, excerpt(word), smallest, largest);
    return Number{NAN, 0, 0, 0};
  }
  if (count_ == 0 && skipped_ > 0) refuse("{} holds words but no number; give one integer a line.", path_);
  return std::nullopt;
}

size_t NumberReader::read(std::span<Number> block) {
  const uint64_t first = count_;
  if (npy_) {
    count_ = std::min(first + block.size(), npy_->shape[0]);
    read_npy_rows(file_, *npy_, first, count_ - first, reinterpret_cast<char*>(block.data()), path_);
    if (count_ == npy_->shape[0] && !npy_->fortran_order && file_.peek() != EOF)
      refuse("{} goes on after the {} numbers that its header announces.", path_, count_);
  }
  for (std::optional<Number> number;
       !npy_ && count_ - first < block.size() && bad_line_.empty() && (number = next_line());) {
    block[count_++ - first] = *number;
  }
  return count_ - first;
}

std::string NumberReader::explain(uint64_t index, const Number& digits) const {
  if (!npy_) return bad_line_;
  return fmt::format(
      "{}: element {}, [{}], is not a valid number: digits are whole and below 2^24 in size, and except for 'hns "
      "normalize' the low three are 0 to 999.",
      path_, index, fmt::join(digits, ", "));
}

double NumberReader::share_read() {
  if (npy_) return static_cast<double>(count_) / static_cast<double>(std::max<uint64_t>(npy_->shape[0], 1));
  if (!file_ || !std::filesystem::is_regular_file(path_)) return file_ ? 0 : 1;
  return static_cast<double>(file_.tellg()) / static_cast<double>(std::filesystem::file_size(path_));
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
