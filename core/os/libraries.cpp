#include "core/os/libraries.hpp"

#include <dlfcn.h>

#include <array>
#include <cstdio>
#include <memory>

#include "core/error.hpp"
#include "core/text.hpp"

namespace hnstune::os {

std::optional<std::filesystem::path> library_with(const std::string& name, const char* function) {
  void* library = dlopen(name.c_str(), RTLD_LAZY);
  if (library == nullptr) return std::nullopt;
  Dl_info found{};
  std::optional<std::filesystem::path> file;
  if (dladdr(dlsym(library, function), &found) != 0) file = std::filesystem::absolute(found.dli_fname);
  dlclose(library);
  return file;
}

std::optional<std::filesystem::path> linked_library(const std::string& program, const std::string& start) {
  const std::string ask =
      fmt::format(R"sh(ldd -- "$(command -v -- {})" 2>/dev/null </dev/null)sh", shell_word(program));
  // NOLINTNEXTLINE(bugprone-command-processor): the name is quoted
  const std::unique_ptr<FILE, int (*)(FILE*)> listing(popen(ask.c_str(), "re"), pclose);
  // Its lines are "NAME => FILE (ADDRESS)".
  for (std::array<char, 8192> room{}; listing && std::fgets(room.data(), room.size(), listing.get()) != nullptr;) {
    const std::string_view line = trim(room.data());
    const size_t arrow = line.find(" => ");
    const size_t address = line.rfind(" (0x");
    if (line.starts_with(start) && arrow < address && address != std::string_view::npos)
      return std::filesystem::absolute(line.substr(arrow + 4, address - arrow - 4));
  }
  return std::nullopt;
}

}  // namespace hnstune::os
