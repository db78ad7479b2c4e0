// This host's name, well-known places, locks and terminal.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "core/files.hpp"

namespace hnstune::os {

inline constexpr int standard_output = 1, standard_error = 2;

/// An environment variable that is set and not empty.
std::string variable(const char* name, const std::string& otherwise = "");
std::string host_name();
/// Both within the limits of this process's container.
int64_t usable_cores();
int64_t usable_memory_bytes();
bool cpu_has_vpopcnt();

/// The folder of the program or shared library that holds this code.
std::filesystem::path own_folder();
/// Where programs keep a user's data; empty for a user without a home.
std::filesystem::path data_folder();
/// Where the OpenCL loader looks for drivers.
std::filesystem::path vendors_folder();
/// A folder that compilers write to and that has no room left.
std::optional<std::filesystem::path> full_scratch_folder();
/// Changes when the file is written or replaced.
std::array<int64_t, 4> file_stamp(const std::filesystem::path& path);
/// Does not open the file, since closing it would drop this process's locks on it.
bool is_readable(const std::filesystem::path& path);

/// A lock that all users of this host share. It ends with the object, or with the process.
class HostLock {
 public:
  explicit HostLock(const std::string& name);
  [[nodiscard]] bool try_lock() const;

 private:
  Descriptor file_;
};

/// Nothing if the descriptor is no terminal.
std::optional<int> terminal_columns(int fd);

}  // namespace hnstune::os
