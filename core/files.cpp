#include "core/files.hpp"

#include <zlib.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <memory>

#include "core/error.hpp"

namespace hnstune {

namespace fs = std::filesystem;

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
      path == "-" ? gzdopen(duplicate_standard_input(), "rb") : gzopen(path.c_str(), "rbe"), gzclose);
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

void write_file(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  write_all(file.fd(), bytes);
  file.commit();
}

}  // namespace hnstune
