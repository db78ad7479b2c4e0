// What files need of the operating system: descriptors, the standard streams, and output that appears whole.
#pragma once

#include <filesystem>
#include <string_view>
#include <utility>

namespace hnstune {

class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();
  [[nodiscard]] int get() const { return fd_; }

 private:
  int fd_;
};

/// For a program to call first. A closed standard stream stays unusable, but no file can take its number.
void reserve_standard_streams();
/// A name under which standard input can be opened. Refuses a closed one.
std::filesystem::path standard_input_path();
/// A new descriptor of standard input, for the caller to close. Refuses a closed one.
int duplicate_standard_input();

/// Fails on a closed descriptor even if there are no bytes, since an empty result is a result too.
void write_all(int fd, std::string_view bytes);
/// False for what cannot seek, such as a pipe.
bool seek_to_start(int fd);

/// A name for a folder that has no spaces, quotes or separators of lists, whatever its own has, and holds while this
/// object lives.
struct PlainName {
  explicit PlainName(const std::filesystem::path& folder);

  Descriptor opened;
  std::string name;
};

/// Bytes that another process can read by `path`, while this object lives.
struct MemoryFile {
  explicit MemoryFile(std::string_view bytes);

  Descriptor file;
  std::string path;
};

/// Makes a new folder within `parent` whose name starts so, and that parent if need be. Both are for this user alone.
std::error_code make_private_folder(const std::filesystem::path& parent, const std::string& start,
                                    std::filesystem::path& made);
/// Whether the path exists and this process may not write to it.
bool is_write_protected(const std::filesystem::path& path);
/// False for a device, a pipe or an open descriptor, which are written to as they are.
bool is_replaceable(const std::filesystem::path& path);

/// Has no name before `commit`, so nothing is left however the process ends. On a file system without unnamed files
/// it has a temporary name, which the destructor removes.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  [[nodiscard]] int fd() const { return file_.get(); }
  void commit();

 private:
  std::filesystem::path path_, temporary_;
  Descriptor file_;
  bool unnamed_ = false;
};

}  // namespace hnstune
