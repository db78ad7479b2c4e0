#include "core/files.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cstring>
#include <memory>
#include <random>

#include "core/error.hpp"

namespace hnstune {

namespace fs = std::filesystem;

Descriptor::~Descriptor() {
  if (fd_ >= 0) close(fd_);
}

std::ifstream open_input(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) refuse("Cannot read {}: {}; check the name.", path.string(), std::strerror(errno));
  if (fs::is_directory(path)) refuse("{} is a folder; name a file.", path.string());
  return file;
}

std::string read_file(const fs::path& path, size_t limit) {
  const auto too_large = [&] { refuse("{} is larger than the limit of {} MiB.", path.string(), limit >> 20); };
  if (fs::is_regular_file(path) && fs::file_size(path) > limit) too_large();
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(
      path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) refuse("Cannot read {}: {}; check the name.", path.string(), std::strerror(errno));
  std::string bytes;
  std::array<char, 1 << 16> block{};
  for (int count = 0; (count = gzread(file.get(), block.data(), block.size())) > 0;) {
    bytes.append(block.data(), count);
    if (bytes.size() > limit) too_large();
  }
  int code = Z_OK;
  const char* problem = gzerror(file.get(), &code);
  if (code != Z_OK) refuse("Cannot read {}.", problem);
  return bytes;
}

void write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(fd, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail(Status::failed, "Cannot write the output: {}.", std::strerror(errno));
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

bool is_replaceable(const fs::path& path) {
  const bool names_descriptor = path.parent_path() == "/dev" || path.parent_path() == "/dev/fd";
  return !fs::exists(path) || (fs::is_regular_file(path) && !names_descriptor);
}

OutputFile::OutputFile(const fs::path& path) : path_(fs::is_regular_file(path) ? fs::canonical(path) : path) {
  if (!is_replaceable(path)) {
    file_ = Descriptor(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  } else {
    temporary_ = path_.parent_path() / fmt::format(".hnstune-{:08x}.tmp", std::random_device{}());
    file_ = Descriptor(open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (fd() >= 0 && fs::exists(path_)) fs::permissions(temporary_, fs::status(path_).permissions());
  }
  if (fd() < 0) fail(Status::failed, "Cannot write {}: {}; choose another place.", path.string(), std::strerror(errno));
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::commit() {
  if (!temporary_.empty() && (fsync(fd()) != 0 || rename(temporary_.c_str(), path_.c_str()) != 0)) {
    fail(Status::failed, "Cannot write {}: {}.", path_.string(), std::strerror(errno));
  }
  temporary_.clear();
}

void write_file(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  write_all(file.fd(), bytes);
  file.commit();
}

}  // namespace hnstune
