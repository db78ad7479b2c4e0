// Files of bit vectors in any of their forms, read in blocks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/input.hpp"
#include "formats/ids.hpp"

namespace hnstune::hamming {

constexpr int64_t max_bits = 1 << 20;

/// Whether a vector's first bit is the highest or the lowest of a byte or a wider integer.
enum class BitOrder { unstated, big, little };
enum class Encoding { unstated, hex, decimal, packed };

/// What the user says where a file leaves it open.
struct Reading {
  BitOrder bit_order = BitOrder::unstated;
  Encoding encoding = Encoding::unstated;
  size_t column = 0;      ///< of the hashes, from 1
  std::string id_column;  ///< the heading of the ids
};

/// Vectors come out packed as numpy.packbits does it, with the first bit highest in the first byte. Any one thread at a
/// time may use a file.
class VectorFile {
 public:
  /// Looks only at the start of a large file. Queries that could be read in two ways follow their `set`.
  static std::unique_ptr<VectorFile> open(const FileName& file, const Reading& reading,
                                          const VectorFile* set = nullptr);
  virtual ~VectorFile() = default;

  /// Reads `most` vectors, or fewer at the end, `stride` bytes apart, and leaves the bytes between them alone.
  size_t read(uint8_t* to, size_t stride, size_t most);
  virtual void rewind() = 0;
  /// These two may read the whole file, and then rewind it.
  virtual uint64_t count();
  virtual Ids ids() { return {}; }
  /// Takes a flat array of wide integers for one vector, if that gives it so many bits.
  virtual void join_into(int64_t /*bits*/) {}

  [[nodiscard]] size_t bytes() const { return (bits + 7) / 8; }

  int64_t bits = 0;
  bool whole_bytes = true;      ///< the format cannot say that the last byte is padded
  bool declares_order = false;  ///< the format says which bit is the first
  size_t word_bytes = 1;        ///< of the integers that the bits are packed into
  bool is_number = false;       ///< a vector is a single integer, or a hexadecimal number
  size_t column = 0;            ///< that holds the vectors of a text, from 1
  bool has_ids = false;
  bool has_asked_ids = false;     ///< under the heading that the user named
  uint64_t expected_vectors = 0;  ///< an estimate, which may be too low or too high
  std::vector<std::string> notes;
  /// For a file that declares none. While it is unstated, integers come out as their little-endian bytes.
  BitOrder order = BitOrder::unstated;

 private:
  virtual size_t read_stored(uint8_t* to, size_t stride, size_t most) = 0;
};

// The forms.
std::unique_ptr<VectorFile> open_npy_vectors(std::unique_ptr<Input> in, const Reading& reading, const VectorFile* set);
std::unique_ptr<VectorFile> open_npz_vectors(Input& in, const Reading& reading, const VectorFile* set);
std::unique_ptr<VectorFile> open_bvecs(std::unique_ptr<Input> in);
std::unique_ptr<VectorFile> open_fps(std::unique_ptr<Input> in);
std::unique_ptr<VectorFile> open_text_vectors(std::unique_ptr<Input> in, const Reading& reading, const VectorFile* set);
std::unique_ptr<VectorFile> open_matrix_vectors(Input& in);

constexpr uint8_t mirrored(uint8_t byte) {
  byte = (byte & 0x0f) << 4 | byte >> 4;
  byte = (byte & 0x33) << 2 | (byte >> 2 & 0x33);
  return (byte & 0x55) << 1 | (byte >> 1 & 0x55);
}

}  // namespace hnstune::hamming
