#include "formats/vector_file.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>
#include <filesystem>
#include <optional>

#include "core/error.hpp"
#include "core/text.hpp"
#include "formats/lines.hpp"
#include "formats/matrix_file.hpp"
#include "formats/npy.hpp"

namespace hnstune::hamming {
namespace {

/// Records of one length: the rows of a .npy, or in a .bvecs each behind its length.
class PackedFile : public VectorFile {
 public:
  PackedFile(const std::string& path, bool npy) : path_(path), file_(open_input(path)), prefix_(npy ? 0 : 4) {
    const uint64_t size = std::filesystem::file_size(path);
    uint64_t width = 0;
    if (npy) {
      header_ = read_npy_header(file_, path);
      if (header_.shape.empty() || header_.shape.size() > 2)
        refuse("{} holds {}; save packed uint8 of shape (vectors, bytes).", path, header_.description);
      start_ = file_.tellg();
      width = header_.shape.back();
    } else {
      read_exactly(file_, &width, 4, path);
    }
    if (width == 0 || width > max_bits / 8)
      refuse("{} has vectors of {} bytes; the limits are 1 and {}.", path, width, max_bits / 8);
    bits = static_cast<int64_t>(8 * width);
    most_vectors = npy ? header_.count / width : size / (width + 4);
    if (most_vectors * (width + prefix_) + start_ != size)
      refuse("{} is not a whole number of {}-byte vectors long; it may have been cut short in copying.", path, width);
    header_ = {
        {'u', 1}, false, header_.fortran_order, {most_vectors, width + prefix_}, most_vectors * (width + prefix_)};
    file_.seekg(start_);
  }

  size_t read(uint8_t* to, size_t stride, size_t most) override {
    const size_t count = std::min(most, most_vectors - done_);
    const size_t record = bytes() + prefix_;
    const bool direct = prefix_ == 0 && record == stride;
    staging_.resize(direct ? 0 : count * record);
    read_npy_rows(file_, header_, done_, count, direct ? reinterpret_cast<char*>(to) : staging_.data(), path_);
    for (size_t i = 0; !direct && i < count; ++i) {
      size_t width = prefix_ == 0 ? bytes() : 0;
      std::memcpy(&width, &staging_[i * record], prefix_);
      if (width != bytes())
        refuse("{}: vector {} has {} bytes, but the first has {}.", path_, done_ + i, width, bytes());
      std::memcpy(to + i * stride, &staging_[i * record + prefix_], width);
    }
    done_ += count;
    return count;
  }

  void rewind() override {
    file_.seekg(start_);
    done_ = 0;
  }

 private:
  std::string path_, staging_;
  std::ifstream file_;
  size_t prefix_;
  NpyHeader header_;
  std::streamoff start_ = 0;
  uint64_t done_ = 0;
};

/// Hexadecimal fingerprints, each followed by its name. The first bit is the lowest of the first byte.
class FpsFile : public VectorFile {
 public:
  explicit FpsFile(const std::string& path) : path_(path), file_(open_input(path)) {
    restart();
    const std::string_view first = next_record();
    whole_bytes = bits == 0;
    if (whole_bytes) bits = 8 * (std::ssize(first) / 2);
    if (bits < 1 || bits > max_bits)
      refuse("{} gives no length from 1 to {} bits, in #num_bits or by a fingerprint.", path, max_bits);
    most_vectors = std::filesystem::file_size(path) / (2 * bytes());
    restart();
  }

  size_t read(uint8_t* to, size_t stride, size_t most) override {
    size_t count = 0;
    for (std::string_view hex; count < most && !(hex = next_record()).empty(); ++count, to += stride) {
      if (hex.size() != 2 * bytes())
        refuse("{}: expected {} hexadecimal digits, not {}.", lines_->where(), 2 * bytes(), excerpt(hex));
      for (size_t i = 0; i < bytes(); ++i)
        to[i] = static_cast<uint8_t>(mirrored(hex[2 * i + 1]) << 4 | mirrored(hex[2 * i]));
      if (bits % 8 != 0 && (to[bytes() - 1] & 0xff >> bits % 8) != 0)
        refuse("{}: a bit past #num_bits is set.", lines_->where());
    }
    return count;
  }

  void rewind() override { restart(); }

 private:
  void restart() {
    file_.clear();
    file_.seekg(0);
    lines_.emplace(file_, path_, max_bits);
  }

  /// A digit's value with its bits in reverse.
  [[nodiscard]] int mirrored(char digit) const {
    constexpr std::array<int, 16> reversed{0, 8, 4, 12, 2, 10, 6, 14, 1, 9, 5, 13, 3, 11, 7, 15};
    if (std::isxdigit(static_cast<unsigned char>(digit)) == 0)
      refuse("{}: {} is not a hexadecimal digit.", lines_->where(), excerpt({&digit, 1}));
    return reversed[(digit & 15) + 9 * (digit >> 6)];
  }

  /// Empty at the end.
  std::string_view next_record() {
    while (const auto raw = lines_->next()) {
      const std::string_view line = trim(*raw, " \t,;\"");
      if (line.empty()) continue;
      if (line[0] != '#') return line.substr(0, line.find_first_of(" \t,;\""));
      if (bits == 0 && lower(line).starts_with("#num_bits"))
        bits = parse_number<int64_t>(trim(line.substr(9), " =")).value_or(-1);
    }
    return {};
  }

  std::string path_;
  std::ifstream file_;
  std::optional<LineReader> lines_;
};

class UnpackedFile : public VectorFile {
 public:
  explicit UnpackedFile(const std::string& path)
      : matrix_(parse_matrix(read_file(path, max_matrix_bytes), path).matrix) {
    bits = static_cast<int64_t>(matrix_.columns);
    whole_bytes = false;
    most_vectors = matrix_.rows.size();
  }

  size_t read(uint8_t* to, size_t stride, size_t most) override {
    const size_t count = std::min(most, most_vectors - done_);
    for (size_t i = 0; i < count; ++i, ++done_, to += stride) {
      std::fill_n(to, bytes(), 0);
      for (size_t c = 0; c < matrix_.columns; ++c) to[c / 8] |= bit(matrix_.rows[done_], c) ? 0x80 >> c % 8 : 0;
    }
    return count;
  }

  void rewind() override { done_ = 0; }

 private:
  BitMatrix matrix_;
  uint64_t done_ = 0;
};

}  // namespace

std::unique_ptr<VectorFile> VectorFile::open(const std::string& path) {
  if (std::filesystem::exists(path) && !std::filesystem::is_regular_file(path))
    refuse("{} is not a plain file, and vectors may have to be read twice.", path);
  std::ifstream file = open_input(path);
  if (static_cast<char>(file.peek()) == npy_first_byte) {
    if (read_npy_header(file, path).type == ScalarType{'u', 1}) return std::make_unique<PackedFile>(path, true);
    return std::make_unique<UnpackedFile>(path);
  }
  if (lower(path).ends_with(".bvecs")) return std::make_unique<PackedFile>(path, false);
  std::string start(16, ' ');
  file.read(start.data(), std::ssize(start));
  if (lower(path).ends_with(".fps") || lower(start).find("#fps1") != std::string::npos)
    return std::make_unique<FpsFile>(path);
  return std::make_unique<UnpackedFile>(path);
}

}  // namespace hnstune::hamming
