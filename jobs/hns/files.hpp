// Files of HNS numbers: float32 .npy of shape (N, 4), or text with one integer a line.
#pragma once

#include <span>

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
  [[nodiscard]] double share_read();
  /// The title lines that were passed over.
  [[nodiscard]] size_t skipped_lines() const { return skipped_; }

 private:
  std::optional<Number> next_line();

  std::string path_;
  std::ifstream file_;
  std::optional<NpyHeader> npy_;
  LineReader lines_;
  uint64_t count_ = 0;
  size_t skipped_ = 0;
  std::string bad_line_;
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
