#include "core/os/files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <random>
#include <string>

#include "core/error.hpp"

namespace hnstune {

namespace fs = std::filesystem;

namespace {

void require_standard_input() {
  const int flags = fcntl(STDIN_FILENO, F_GETFL);
  if (flags < 0 || (flags & O_PATH) != 0) refuse("Standard input is closed; pipe the data in, or name a file.");
}

std::string path_of_descriptor(int fd) { return fmt::format("/proc/self/fd/{}", fd); }

fs::path temporary_beside(const fs::path& path) {
  return path.parent_path() / fmt::format(".hnstune-{:08x}.tmp", std::random_device{}());
}

/// Invalid where the file system has no unnamed files, or there is no /proc to name one through.
Descriptor open_unnamed_beside(const fs::path& path) {
  Descriptor file(open((path.parent_path() / ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
  return access(path_of_descriptor(file.get()).c_str(), F_OK) == 0 ? std::move(file) : Descriptor();
}

/// Gives an unnamed file its name, and returns zero or the error number.
int name_unnamed(int fd, const fs::path& path) {
  const auto link_as = [&](const fs::path& name) {
    return linkat(AT_FDCWD, path_of_descriptor(fd).c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0 ? 0 : errno;
  };
  int error = link_as(path);
  if (error != EEXIST) return error;
  // Only a rename replaces a file in one step, and it needs a name to start from. Signals wait while that one exists.
  const fs::path temporary = temporary_beside(path);
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  error = link_as(temporary);
  if (error == 0 && rename(temporary.c_str(), path.c_str()) != 0) {
    error = errno;
    unlink(temporary.c_str());
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return error;
}

}  // namespace

Descriptor::~Descriptor() {
  if (fd_ >= 0) close(fd_);
}

void reserve_standard_streams() {
  // A new descriptor takes the lowest free number. Unlike /dev/null, this stand-in cannot be read or written, not even
  // when it is opened again as /dev/stdout.
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(fd, F_GETFD) < 0) open("/", O_PATH);
  }
}

fs::path standard_input_path() {
  require_standard_input();
  return "/dev/stdin";
}

int duplicate_standard_input() {
  require_standard_input();
  return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

void write_all(int fd, std::string_view bytes) {
  do {
    const ssize_t written = write(fd, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) {
      fail(Status::failed, "Cannot write the output: {}; send it somewhere else.",
           errno == EBADF ? "it is closed" : std::strerror(errno));
    }
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  } while (!bytes.empty());
}

bool seek_to_start(int fd) { return lseek(fd, 0, SEEK_SET) == 0; }

PlainName::PlainName(const std::filesystem::path& folder)
    : name(std::filesystem::absolute(folder / ".").lexically_normal()) {
  if (name.find_first_of(" \t\n\"'\\:;$") == std::string::npos) return;
  opened = Descriptor(open(name.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  name = fmt::format("/proc/{}/fd/{}", getpid(), opened.get());
}

MemoryFile::MemoryFile(std::string_view bytes)
    : file(memfd_create("bytes", MFD_CLOEXEC)), path(fmt::format("/proc/{}/fd/{}", getpid(), file.get())) {
  write_all(file.get(), bytes);
}

std::error_code make_private_folder(const fs::path& parent, const std::string& start, fs::path& made) {
  std::error_code error;
  if (fs::create_directories(parent, error)) chmod(parent.c_str(), S_IRWXU);
  if (error) return error;
  std::string name = fs::absolute(parent / (start + "XXXXXX"));
  if (mkdtemp(name.data()) == nullptr) return {errno, std::generic_category()};
  made = name;
  return {};
}

bool is_write_protected(const fs::path& path) {
  return faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0 &&
         (errno == EACCES || errno == EROFS || errno == EPERM);
}

bool is_replaceable(const fs::path& path) {
  const bool names_descriptor = path.parent_path() == "/dev" || path.parent_path() == "/dev/fd";
  return !fs::exists(path) || (fs::is_regular_file(path) && !names_descriptor);
}

OutputFile::OutputFile(const fs::path& path) : path_(fs::is_regular_file(path) ? fs::canonical(path) : path) {
  if (!is_replaceable(path)) {
    file_ = Descriptor(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  } else {
    file_ = open_unnamed_beside(path_);
    unnamed_ = fd() >= 0;
    if (!unnamed_) {
      temporary_ = temporary_beside(path_);
      file_ = Descriptor(open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    }
    if (struct stat old = {}; fd() >= 0 && stat(path_.c_str(), &old) == 0) fchmod(fd(), old.st_mode & ALLPERMS);
  }
  if (fd() < 0) fail(Status::failed, "Cannot write {}: {}; choose another place.", path.string(), std::strerror(errno));
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void OutputFile::commit() {
  if (!unnamed_ && temporary_.empty()) return;
  int error = fsync(fd()) == 0 ? 0 : errno;
  if (error == 0 && unnamed_) error = name_unnamed(fd(), path_);
  if (error == 0 && !unnamed_ && rename(temporary_.c_str(), path_.c_str()) != 0) error = errno;
  if (error != 0) fail(Status::failed, "Cannot write {}: {}.", path_.string(), std::strerror(error));
  unnamed_ = false;
  temporary_.clear();
}

}  // namespace hnstune
