#include "formats/vector_file.hpp"

#include <algorithm>
#include <cstring>

#include "core/parallel.hpp"
#include "core/text.hpp"
#include "formats/npy.hpp"
#include "formats/npz.hpp"

namespace hnstune::hamming {
namespace {

/// A .bvecs starts with a length, whose zero bytes no text has, not even in UTF-16.
bool starts_with_length(std::string_view start) {
  uint32_t length = 0;
  if (start.size() > sizeof length) std::memcpy(&length, start.data(), sizeof length);
  return length > 0 && length <= max_bits / 8;
}

}  // namespace

std::unique_ptr<VectorFile> VectorFile::open(const FileName& file, const Reading& reading, const VectorFile* set) {
  auto in = std::make_unique<Input>(file);
  const std::string_view start = in->bytes->ahead();
  std::string name = lower(file.name);
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  if (start.starts_with(npy_first_byte)) return open_npy_vectors(std::move(in), reading, set);
  if (is_npz(start)) return open_npz_vectors(*in, reading, set);
  if (name.ends_with(".bvecs") || starts_with_length(start)) return open_bvecs(std::move(in));
  if (name.ends_with(".fps")) return open_fps(std::move(in));
  return open_text_vectors(std::move(in), reading, set);
}

size_t VectorFile::read(uint8_t* to, size_t stride, size_t most) {
  const size_t count = read_stored(to, stride, most);
  if (order == BitOrder::unstated || (order == BitOrder::big && word_bytes == 1)) return count;
  parallel_blocks(count, (1 << 20) / bytes(), [&](size_t begin, size_t end) {
    for (uint8_t* row = to + begin * stride; row < to + end * stride; row += stride) {
      if (order == BitOrder::little) {
        std::transform(row, row + bytes(), row, mirrored);
      } else {
        for (size_t at = 0; at < bytes(); at += word_bytes) std::reverse(row + at, row + at + word_bytes);
      }
    }
  });
  return count;
}

uint64_t VectorFile::count() {
  std::vector<uint8_t> block(1 << 20);
  uint64_t total = 0;
  rewind();
  while (const size_t more = read_stored(block.data(), bytes(), block.size() / bytes())) total += more;
  rewind();
  return total;
}

}  // namespace hnstune::hamming
