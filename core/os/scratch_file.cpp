#include "core/os/scratch_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "core/error.hpp"

namespace hnstune {

ScratchFile::ScratchFile(std::istream& in, const std::string& name) {
  const std::filesystem::path folder = std::filesystem::temp_directory_path();
  std::string pattern = folder / "hnstune-XXXXXX";
  file = Descriptor(mkostemp(pattern.data(), O_CLOEXEC));
  path = fmt::format("/proc/{}/fd/{}", getpid(), file.get());
  std::ofstream out;
  if (file.get() >= 0 && unlink(pattern.c_str()) == 0) out.open(path, std::ios::binary);
  std::string block(1 << 20, '\0');
  while (out && in.read(block.data(), std::ssize(block)).gcount() > 0) out.write(block.data(), in.gcount());
  if (!out.is_open() || !out.flush()) {
    fail(Status::failed, "Cannot keep a copy of {} in {}: {}; set TMPDIR to another folder.", name, folder.string(),
         std::strerror(errno));
  }
}

}  // namespace hnstune
