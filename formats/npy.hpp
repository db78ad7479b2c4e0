// NumPy's .npy format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <istream>
#include <string>
#include <vector>

#include "core/scalar.hpp"

namespace hnstune {

struct NpyHeader {
  ScalarType type;
  bool big_endian = false, fortran_order = false;
  std::vector<uint64_t> shape;
  uint64_t count = 1;       ///< of all elements
  std::string description;  ///< "<f4 of shape (3, 4)"
};

constexpr char npy_first_byte = '\x93';

/// Leaves the stream at the first element. `name` is for messages.
NpyHeader read_npy_header(std::istream& in, const std::string& name);
/// Also takes text, of kind S or U, and gives `unknown_type` for other elements that are no numbers.
NpyHeader read_any_npy_header(std::istream& in, const std::string& name);
/// Refuses a file that ends early.
void read_exactly(std::istream& in, void* to, size_t bytes, const std::string& name);
/// All elements, little-endian and in C order.
std::string read_npy_data(std::istream& in, const NpyHeader& header, const std::string& name);
/// Reads `rows` rows from row `first` of a matrix, little-endian and in C order. Rows must be asked for in order.
void read_npy_rows(std::istream& in, const NpyHeader& header, uint64_t first, size_t rows, char* to,
                   const std::string& name);

/// Of the same length for any shape. The arguments are in NumPy's spelling, such as "<i8" and "3, 4".
std::string npy_header(const std::string& type, const std::string& shape);

/// A matrix whose rows come in turn. The descriptor must be seekable, since the header is written last.
class NpyWriter {
 public:
  NpyWriter(int fd, ScalarType type, size_t columns) : fd_(fd), type_(type), columns_(columns), waiting_(header()) {}

  void write(const void* rows, size_t count);
  void finish();

 private:
  [[nodiscard]] std::string header() const;

  int fd_;
  ScalarType type_;
  size_t columns_;
  uint64_t rows_ = 0;
  std::string waiting_;
};

}  // namespace hnstune
