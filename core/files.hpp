// Reading whole files, and writing files that appear complete or not at all.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>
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

std::ifstream open_input(const std::filesystem::path& path);
/// The contents of a file, or of standard input for "-", unpacked if gzipped. Refuses more than `limit` bytes.
std::string read_file(const std::filesystem::path& path, size_t limit);
void write_all(int fd, std::string_view bytes);

/// False for a device, a pipe or an open descriptor, which are written to as they are.
bool is_replaceable(const std::filesystem::path& path);

/// Written under a temporary name, which goes away unless `commit` renames it.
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
};

void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace hnstune
