#include "core/files.hpp"

#include <cerrno>
#include <cstring>

#include "core/error.hpp"
#include "core/input.hpp"

namespace hnstune {

namespace fs = std::filesystem;

std::ifstream open_input(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) refuse("Cannot read {}: {}; check the name.", path.string(), std::strerror(errno));
  if (fs::is_directory(path)) refuse("{} is a folder; name a file.", path.string());
  return file;
}

std::string read_file(const fs::path& path, size_t limit) { return Input(file_name(path)).rest(limit); }

void write_file(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  write_all(file.fd(), bytes);
  file.commit();
}

}  // namespace hnstune
