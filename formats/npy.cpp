#include "formats/npy.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace hnstune {
namespace {

/// What follows a key of the header's dictionary, up to one of `ends`.
std::string_view header_value(std::string_view header, std::string_view key, std::string_view ends) {
  const size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) return {};
  header.remove_prefix(colon + 1);
  return trim(header.substr(0, header.find_first_of(ends)), " '\"");
}

void to_little_endian(const NpyHeader& header, char* data, size_t count) {
  for (size_t i = 0; header.big_endian && i < count; ++i)
    std::reverse(data + i * header.type.bytes, data + (i + 1) * header.type.bytes);
}

}  // namespace

void read_exactly(std::istream& in, void* to, size_t bytes, const std::string& name) {
  if (!in.read(static_cast<char*>(to), static_cast<std::streamsize>(bytes)))
    refuse("{} ends too early; it may have been cut short in copying.", name);
}

NpyHeader read_any_npy_header(std::istream& in, const std::string& name) {
  std::string text(8, '\0');
  read_exactly(in, text.data(), text.size(), name);
  if (!text.starts_with("\x93NUMPY") || text[6] < 1 || text[6] > 3)
    refuse("{} is not a .npy file of version 1 to 3.", name);
  uint32_t length = 0;
  read_exactly(in, &length, text[6] == 1 ? 2 : 4, name);
  if (length > 1 << 16) refuse("{} has a .npy header of over 64 KiB.", name);
  text.resize(length);
  read_exactly(in, text.data(), length, name);

  NpyHeader header;
  const std::string_view type = header_value(text, "descr", ",}");
  const size_t size = type.size() < 3 ? 0 : parse_number<uint16_t>(type.substr(2)).value_or(0);
  const char kind = size == 0 ? '?' : type[1];
  const bool number = std::string_view("iufb").find(kind) != std::string_view::npos && std::has_single_bit(size) &&
                      size <= 8 && !type.ends_with("f1");
  header.type = number || kind == 'S' ? ScalarType{kind, size}
                : kind == 'U'         ? ScalarType{kind, 4 * size}
                                      : unknown_type;
  header.big_endian = type.starts_with('>');
  header.fortran_order = header_value(text, "fortran_order", ",}") == "True";
  const std::string_view shape = header_value(text, "shape", ")");
  if (!shape.starts_with('(')) refuse("{} has a damaged .npy header, with no shape.", name);
  for (const std::string_view piece : split(shape, "(, L")) {
    const auto extent = parse_number<uint64_t>(piece);
    if (!extent || *extent >> 48 != 0 || __builtin_mul_overflow(header.count, *extent, &header.count) ||
        header.count >> 48 != 0) {
      refuse("{} has the impossible shape {}.", name, excerpt(shape));
    }
    header.shape.push_back(*extent);
  }
  header.description = fmt::format("{} of shape ({})", trim(excerpt(type), "'"), fmt::join(header.shape, ", "));
  return header;
}

NpyHeader read_npy_header(std::istream& in, const std::string& name) {
  NpyHeader header = read_any_npy_header(in, name);
  if (std::string_view("iufb").find(header.type.kind) == std::string_view::npos)
    refuse("{} holds elements of type {}; save plain integers or floats.", name, header.description);
  return header;
}

void read_npy_rows(std::istream& in, const NpyHeader& header, uint64_t first, size_t rows, char* to,
                   const std::string& name) {
  if (rows == 0) return;
  const size_t bytes = header.type.bytes;
  const size_t columns = header.count / header.shape[0];
  if (!header.fortran_order || columns <= 1) {
    read_exactly(in, to, rows * columns * bytes, name);
  } else {  // The stream rests within the first column.
    if (header.shape.size() > 2) refuse("{} is in Fortran order; save numpy.ascontiguousarray of it.", name);
    const std::streamoff start = in.tellg() - static_cast<std::streamoff>(first * bytes);
    std::string column(rows * bytes, '\0');
    for (size_t c = 0; c < columns; ++c) {
      in.seekg(start + static_cast<std::streamoff>((c * header.shape[0] + first) * bytes));
      read_exactly(in, column.data(), column.size(), name);
      for (size_t r = 0; r < rows; ++r) std::memcpy(to + (r * columns + c) * bytes, &column[r * bytes], bytes);
    }
    in.seekg(start + static_cast<std::streamoff>((first + rows) * bytes));
  }
  to_little_endian(header, to, rows * columns);
}

std::string read_npy_data(std::istream& in, const NpyHeader& header, const std::string& name) {
  const std::streampos start = in.tellg();
  if (static_cast<uint64_t>(in.seekg(0, std::ios::end).tellg() - start) != header.count * header.type.bytes) {
    refuse("The length of {} does not match its header, {}; it may have been cut short in copying.", name,
           header.description);
  }
  if (header.shape.empty() || header.count == 0) refuse("{} holds no array with elements.", name);
  std::string data(header.count * header.type.bytes, '\0');
  read_npy_rows(in.seekg(start), header, 0, header.shape[0], data.data(), name);
  return data;
}

std::string npy_header(const std::string& type, const std::string& shape) {
  const std::string dictionary = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", type, shape);
  return std::string("\x93NUMPY\x01\x00\x76\x00", 10) + fmt::format("{:<117}\n", dictionary);
}

std::string NpyWriter::header() const {
  return npy_header(fmt::format("<{}{}", type_.kind, type_.bytes), fmt::format("{}, {}", rows_, columns_));
}

void NpyWriter::write(const void* rows, size_t count) {
  constexpr size_t block = 1 << 20;
  const std::string_view bytes(static_cast<const char*>(rows), count * columns_ * type_.bytes);
  rows_ += count;
  if (waiting_.size() + bytes.size() < block) {
    waiting_ += bytes;
  } else {
    write_all(fd_, std::exchange(waiting_, {}));
    write_all(fd_, bytes);
  }
}

void NpyWriter::finish() {
  write_all(fd_, waiting_);
  if (!seek_to_start(fd_)) refuse("A .npy output must be a plain file.");
  write_all(fd_, header());
}

}  // namespace hnstune
