#include "core/os/host.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <thread>

#include "core/error.hpp"

namespace hnstune::os {

std::string variable(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr || *value == 0 ? otherwise : value;
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

bool cpu_has_vpopcnt() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx512vpopcntdq");
#else
  return false;
#endif
}

int64_t usable_cores() {
  int64_t quota = 0;
  int64_t period = 0;
  const int64_t cores = std::thread::hardware_concurrency();
  return std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period ? std::min(cores, (quota + period - 1) / period)
                                                                    : cores;
}

int64_t usable_memory_bytes() {
  int64_t limit = 0;
  const int64_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return std::ifstream("/sys/fs/cgroup/memory.max") >> limit ? std::min(bytes, limit) : bytes;
}

std::filesystem::path own_folder() {
  Dl_info symbol{};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&own_folder), &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  std::array<char, PATH_MAX> origin{};
  // The loader noted a library's folder when it loaded it, so a later change of the working folder does no harm.
  if (object != nullptr && *object->l_name != 0 && dlinfo(object, RTLD_DI_ORIGIN, origin.data()) == 0)
    return origin.data();
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

std::filesystem::path data_folder() {
  return variable("XDG_DATA_HOME", variable("HOME").empty() ? "" : variable("HOME") + "/.local/share");
}

std::filesystem::path vendors_folder() {
  return variable("OCL_ICD_VENDORS", variable("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors"));
}

std::optional<std::filesystem::path> full_scratch_folder() {
  constexpr uintmax_t room_for_a_build = 256 << 10;
  const std::string cache = variable("XDG_CACHE_HOME", variable("HOME") + "/.cache");
  for (const std::string& folder : {variable("POCL_CACHE_DIR", cache), variable("TMPDIR", "/tmp")}) {
    std::error_code absent;
    if (std::filesystem::space(folder, absent).available < room_for_a_build) return folder;
  }
  return std::nullopt;
}

std::array<int64_t, 4> file_stamp(const std::filesystem::path& path) {
  struct stat file {};
  stat(path.c_str(), &file);
  return {static_cast<int64_t>(file.st_ino), file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec};
}

bool is_readable(const std::filesystem::path& path) { return faccessat(AT_FDCWD, path.c_str(), R_OK, AT_EACCESS) == 0; }

HostLock::HostLock(const std::string& name) {
  // Not under TMPDIR, which schedulers set for each job.
  const std::string path = fmt::format("{}/hnstune-{}.lock", variable("HNSTUNE_LOCK_DIR", "/tmp"), name);
  if (const Descriptor made(open(path.c_str(), O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444)); made.get() >= 0)
    fchmod(made.get(), 0444);
  file_ = Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW));
  if (file_.get() < 0)
    fail(Status::failed, "Cannot open the lock {}: {}; set HNSTUNE_LOCK_DIR.", path, std::strerror(errno));
}

// A file system without locks cannot make anyone wait.
bool HostLock::try_lock() const { return flock(file_.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK; }

std::optional<int> terminal_columns(int fd) {
  if (isatty(fd) == 0) return std::nullopt;
  winsize window{};
  ioctl(fd, TIOCGWINSZ, &window);
  return window.ws_col > 1 ? window.ws_col : 80;
}

}  // namespace hnstune::os
