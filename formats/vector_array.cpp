// Vectors in a NumPy array, packed into integers or with an element for each bit, and the ids beside it in a .npz.
#include <algorithm>
#include <cstring>
#include <filesystem>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/parallel.hpp"
#include "core/text.hpp"
#include "formats/npy.hpp"
#include "formats/npz.hpp"
#include "formats/packing.hpp"
#include "formats/vector_file.hpp"

namespace hnstune::hamming {
namespace {

/// Of one or two dimensions.
NpyHeader read_vectors_header(Input& in) {
  const std::string& name = in.file.name;
  NpyHeader header = read_any_npy_header(in, name);
  if (header.type.kind == 'S' || header.type.kind == 'U')
    refuse("{} holds strings, which serve only as ids; save hashes as text, one a line, or as uint64.", name);
  if (header.type == unknown_type)
    refuse("{} holds elements of type {}; save plain integers or floats.", name, header.description);
  // An image hash is a square of bits.
  if (header.type.kind == 'b' && header.shape.size() == 3 && !header.fortran_order)
    header.shape = {header.shape[0], header.shape[1] * header.shape[2]};
  if (header.shape.empty() || header.shape.size() > 2)
    refuse("{} holds {}; save an array with a row for each vector.", name, header.description);
  return header;
}

std::string id_text(const NpyHeader& header, std::string element, const std::string& name) {
  const ScalarType type = header.type;
  if (type.kind == 'S') return element.substr(0, element.find('\0'));
  const size_t unit = type.kind == 'U' ? 4 : type.bytes;
  for (size_t at = 0; header.big_endian && at < type.bytes; at += unit) std::reverse(&element[at], &element[at + unit]);
  if (type.kind != 'U') {
    const int64_t whole = std::get<int64_t>(type.value_at(element.data()));
    return type.kind == 'u' ? std::to_string(static_cast<uint64_t>(whole)) : std::to_string(whole);
  }
  std::u32string wide(type.bytes / 4, 0);
  std::memcpy(wide.data(), element.data(), type.bytes);
  try {
    return std::filesystem::path(wide.substr(0, wide.find(U'\0'))).string();
  } catch (const std::filesystem::filesystem_error&) {
    refuse("{} has an id that is not Unicode text; save the ids again, or leave out --ids.", name);
  }
}

class ArrayFile : public VectorFile {
 public:
  ArrayFile(std::unique_ptr<Input> in, const Reading& reading, const VectorFile* set,
            std::unique_ptr<Input> ids = nullptr)
      : in_(std::move(in)), ids_(std::move(ids)), header_(read_vectors_header(*in_)), start_(in_->tellg()) {
    if (in_->bytes->is_plain() && in_->bytes->expected_bytes() != end()) refuse_length();
    packed_ = (header_.type.kind == 'i' || header_.type.kind == 'u') &&
              (reading.encoding == Encoding::packed || holds_packed_bits(*in_, header_, set, notes));
    whole_bytes = packed_;
    declares_order = !packed_;
    word_bytes = packed_ ? header_.type.bytes : 1;
    has_ids = ids_ != nullptr;
    // A flat array of bits or bytes is one vector, and one of wider integers is a list of hashes.
    flat_ = header_.shape.size() == 1;
    if (flat_)
      header_.shape =
          word_bytes > 1 ? std::vector<uint64_t>{header_.count, 1} : std::vector<uint64_t>{1, header_.count};
    take_shape();
    in_->go_to(start_);
  }

  void rewind() override {
    in_->go_to(start_);
    done_ = 0;
  }

  uint64_t count() override { return header_.shape[0]; }

  void join_into(int64_t wanted) override {
    if (!flat_ || !packed_ || has_ids || 8 * word_bytes * header_.count != static_cast<uint64_t>(wanted)) return;
    header_.shape = {1, header_.count};
    take_shape();
  }

  Ids ids() override {
    Ids all;
    if (!ids_) return all;
    ids_->go_to(0);
    const NpyHeader header = read_any_npy_header(*ids_, name());
    if (std::string_view("SUiu").find(header.type.kind) == std::string_view::npos)
      refuse("{} has ids of type {}; save them as numpy.array(ids, str).", name(), header.description);
    std::string element(header.type.bytes, '\0');
    for (uint64_t i = 0; i < header.count; ++i) {
      read_exactly(*ids_, element.data(), element.size(), name());
      all.push_back(id_text(header, element, name()));
    }
    return all;
  }

 private:
  [[nodiscard]] const std::string& name() const { return in_->file.name; }
  [[nodiscard]] size_t record() const { return header_.shape[1] * header_.type.bytes; }
  [[nodiscard]] uint64_t end() const { return start_ + header_.count * header_.type.bytes; }

  [[noreturn]] void refuse_length() const {
    refuse("The length of {} does not match its header, {}; it may have been cut short in copying.", name(),
           header_.description);
  }

  void take_shape() {
    bits = static_cast<int64_t>(packed_ ? 8 * record() : header_.shape[1]);
    if (bits == 0 || bits > max_bits)
      refuse("{} has vectors of {} bits; the limits are 1 and {}.", name(), bits, max_bits);
    is_number = packed_ && header_.shape[1] == 1;
    expected_vectors = header_.shape[0];
  }

  size_t read_stored(uint8_t* to, size_t stride, size_t most) override {
    const size_t count = std::min(most, header_.shape[0] - done_);
    if (in_->bytes->is_plain() && !header_.fortran_order) {
      parallel_blocks(count, (1 << 22) / record() + 1, [&](size_t begin, size_t end) {
        std::ifstream own = open_input(in_->file.path);
        own.seekg(static_cast<std::streamoff>(start_ + (done_ + begin) * record()));
        read_rows(own, done_ + begin, end - begin, to + begin * stride, stride);
      });
    } else if (count > 0) {
      read_rows(*in_, done_, count, to, stride);
      if (done_ + count == header_.shape[0]) {  // Reading to the end also has the checksum compared.
        in_->go_to(end());
        if (in_->peek() != EOF) refuse_length();
      }
    }
    done_ += count;
    return count;
  }

  void read_rows(std::istream& in, uint64_t first, size_t count, uint8_t* to, size_t stride) const {
    if (packed_ && stride == record())
      return read_npy_rows(in, header_, first, count, reinterpret_cast<char*>(to), name());
    // A piece stays in the cache, except in Fortran order, where each costs a pass over a compressed file.
    const size_t piece = std::min(count, (header_.fortran_order ? 1 << 26 : 1 << 18) / record() + 1);
    std::string staging(piece * record(), '\0');
    for (size_t done = 0; done < count; done += piece) {
      const size_t rows = std::min(piece, count - done);
      read_npy_rows(in, header_, first + done, rows, staging.data(), name());
      for (size_t i = 0; i < rows; ++i, to += stride) {
        if (packed_) {
          std::memcpy(to, &staging[i * record()], record());
        } else {
          pack(&staging[i * record()], first + done + i, to);
        }
      }
    }
  }

  void pack(const char* elements, uint64_t row, uint8_t* to) const {
    const ScalarType type = header_.type;
    std::fill_n(to, bytes(), 0);
    int64_t i = 0;
    for (uint64_t eight = 0; type.bytes == 1 && i + 8 <= bits; i += 8) {
      std::memcpy(&eight, elements + i, 8);
      if ((eight & ~0x0101010101010101) != 0) break;
      to[i / 8] = eight * 0x8040201008040201 >> 56;  // The product gathers the lowest bit of each byte.
    }
    for (; i < bits; ++i) {
      const double entry = type.read(elements + i * type.bytes);
      const int one = entry == 1 ? 1 : 0;
      if (entry != one) {
        refuse("{}, row {}: the entry {} is not 0 or 1; packed bits need an integer type and --format packed.", name(),
               row + 1, entry);
      }
      to[i / 8] |= one << (7 - i % 8);
    }
  }

  std::unique_ptr<Input> in_, ids_;
  NpyHeader header_;
  uint64_t start_, done_ = 0;
  bool packed_ = false, flat_ = false;
};

/// A flat array with an element for each vector, which is no numbers or is named as ids are.
bool are_ids(const NpyHeader& ids, const std::string& name, const NpyHeader& vectors) {
  if (ids.shape.size() != 1 || vectors.shape.empty() || ids.count != vectors.shape[0]) return false;
  const std::string words = lower(name);
  const auto pieces = split(words, "_ ");
  return std::string_view("SU?").find(ids.type.kind) != std::string_view::npos ||
         (!pieces.empty() && (pieces.back() == "id" || pieces.back() == "ids" || pieces.back() == "names"));
}

}  // namespace

std::unique_ptr<VectorFile> open_npy_vectors(std::unique_ptr<Input> in, const Reading& reading, const VectorFile* set) {
  return std::make_unique<ArrayFile>(std::move(in), reading, set);
}

std::unique_ptr<VectorFile> open_npz_vectors(Input& in, const Reading& reading, const VectorFile* set) {
  const Npz archive(in);
  const auto header = [&](size_t array) { return read_any_npy_header(*archive.open(array), in.file.name); };
  for (size_t ids = 0; archive.names().size() == 2 && ids < 2; ++ids) {
    if (are_ids(header(ids), archive.names()[ids], header(1 - ids)))
      return std::make_unique<ArrayFile>(archive.open(1 - ids), reading, set, archive.open(ids));
  }
  return open_npy_vectors(archive.open_only(), reading, set);
}

}  // namespace hnstune::hamming
