// Files of bit vectors, read in blocks: packed uint8 .npy, .bvecs, FPS, and any text matrix of 0 and 1.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

namespace hnstune::hamming {

constexpr int64_t max_bits = 1 << 20;

/// Vectors come out packed as numpy.packbits does it, with the first bit highest in the first byte.
class VectorFile {
 public:
  static std::unique_ptr<VectorFile> open(const std::string& path);
  virtual ~VectorFile() = default;

  /// Reads up to `most` vectors, `stride` bytes apart, and leaves the bytes between them alone. Returns the count.
  virtual size_t read(uint8_t* to, size_t stride, size_t most) = 0;
  virtual void rewind() = 0;

  [[nodiscard]] size_t bytes() const { return (bits + 7) / 8; }

  int64_t bits = 0;
  bool whole_bytes = true;    ///< the format cannot say that the last byte is padded
  uint64_t most_vectors = 0;  ///< the count, or for FPS a bound on it
};

}  // namespace hnstune::hamming
