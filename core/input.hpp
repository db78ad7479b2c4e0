// The bytes of a user's file as a stream, unpacked on the way if the file is gzipped.
#pragma once

#include <cstdint>
#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/os/scratch_file.hpp"

namespace hnstune {

struct FileName {
  std::string path;  ///< to open; "-" is standard input
  std::string name;  ///< for messages
};

/// Of a path as the user gave it.
FileName file_name(const std::string& path);

/// Bytes that a library unpacks. A seek takes effect at the next read, since it may mean unpacking them again.
class InputBuffer : public std::streambuf {
 public:
  /// Some of what comes next, without consuming it. At the start, that is all there is up to some kilobytes.
  std::string_view ahead();
  /// Of the whole, unpacked. For gzip it is an estimate from what has been read, and for a pipe zero.
  [[nodiscard]] virtual uint64_t expected_bytes() const = 0;
  /// Whether the bytes are just those of a file that can be opened again.
  [[nodiscard]] virtual bool is_plain() const = 0;

 protected:
  /// Gives less than `most` only at the end.
  virtual size_t unpack(char* to, unsigned most) = 0;
  virtual void move(uint64_t from, uint64_t to) = 0;

 private:
  size_t pull(char* to, size_t most);
  int_type underflow() override;
  std::streamsize xsgetn(char* to, std::streamsize most) override;
  pos_type seekoff(off_type offset, std::ios::seekdir from, std::ios::openmode mode) override;
  pos_type seekpos(pos_type position, std::ios::openmode mode) override;

  std::string block_ = std::string(1 << 14, '\0');
  uint64_t next_ = 0;      ///< the position after the block
  uint64_t unpacked_ = 0;  ///< the library's position
};

/// Reading throws if the file is damaged.
class Input : public std::istream {
 public:
  explicit Input(const FileName& file);
  Input(FileName file, std::unique_ptr<InputBuffer> buffer);

  /// All that is left. Refuses more than `limit` bytes.
  std::string rest(size_t limit);
  void go_to(uint64_t position);

  const FileName file;
  const std::unique_ptr<InputBuffer> bytes;
};

/// A file that can be read again and again, by other processes too: a pipe is copied, and anything else left alone.
struct RereadableFile {
  explicit RereadableFile(const std::string& path);

  FileName file;
  std::optional<ScratchFile> copy;
};

}  // namespace hnstune
