// Files of HNS numbers: arrays of digits of shape (N, 4), or text with one integer a line.
#pragma once

#include <span>

#include "core/input.hpp"
#include "formats/lines.hpp"
#include "formats/npy.hpp"
#include "kernels/hns/number.hpp"

namespace hnstune::hns {

class NumberReader {
 public:
  explicit NumberReader(const std::string& path);

  /// Fills `block`, or its start at the end of the file, and returns the count. A bad line ends the block as an
  /// invalid number, so that faults are met in the order of their elements.
  size_t read(std::span<Number> block);
  /// Why element `index` of the last block is no valid number.
  [[nodiscard]] std::string explain(uint64_t index, const Number& digits) const;
  [[nodiscard]] const std::string& name() const { return in_->file.name; }
  [[nodiscard]] double share_read();
  /// About a bound on the count, or nothing for text that is gzipped or piped.
  [[nodiscard]] std::optional<uint64_t> expected_numbers() const;
  /// The title lines that were passed over.
  [[nodiscard]] size_t skipped_lines() const { return skipped_; }
  /// "FILE, line N" of the first empty line between two numbers, or empty.
  [[nodiscard]] const std::string& gap() const { return gap_; }
  /// Of the first number such as 12.000, whose point may have been meant to group thousands, or empty.
  [[nodiscard]] const std::string& doubt() const { return doubt_; }

 private:
  std::optional<Number> next_line();
  void read_digits(uint64_t first, std::span<Number> numbers);

  std::unique_ptr<Input> in_;
  std::optional<NpyHeader> npy_;
  LineReader lines_;
  uint64_t count_ = 0;
  size_t skipped_ = 0;
  std::string bad_line_, gap_, doubt_;
  std::string stored_;  ///< the last block of an array that is not float32
  uint64_t first_stored_ = 0;
};

enum class Format { text, json, npy };

class NumberWriter {
 public:
  NumberWriter(int fd, Format format);
  void write(std::span<const Number> numbers);
  void finish();

 private:
  std::optional<NpyWriter> npy_;
  RowWriter rows_;
};

}  // namespace hnstune::hns
