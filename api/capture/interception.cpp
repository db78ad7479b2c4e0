#include "api/capture/interception.hpp"

#include "core/capture/logbook.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/os/host.hpp"
#include "core/os/libraries.hpp"
#include "tuner/remote/supervisor.hpp"

namespace hnstune {
namespace {

constexpr const char* layers_variable = "OPENCL_LAYERS";

/// To ask it would be to load its drivers.
bool has_layers(const std::filesystem::path& loader) {
  constexpr size_t largest_loader = 256 << 20;
  return read_file(loader, largest_loader).find(layers_variable) != std::string::npos;
}

std::string in_front_of(const char* variable, const std::string& first) {
  return first + (os::variable(variable).empty() ? "" : ":" + os::variable(variable));
}

}  // namespace

Interception::Interception(const std::string& program, const std::string& loader, int logbook)
    : libraries_(remote::installed_part("hnstune-capture")) {
  variables[capture::logbook_variable] = std::to_string(logbook);
  // From their caches these two would load binaries, which have no source.
  variables["PYOPENCL_NO_CACHE"] = os::variable("PYOPENCL_NO_CACHE", "1");
  variables["OPENCV_OPENCL_CACHE_ENABLE"] = os::variable("OPENCV_OPENCL_CACHE_ENABLE", "0");
  // A loader that has layers may still come with a library of the program.
  if (loader.empty()) variables[layers_variable] = in_front_of(layers_variable, libraries_.name + "/layer.so");

  if (!loader.empty() && !os::library_with(std::filesystem::absolute(loader), "clGetPlatformIDs"))
    refuse("--loader {} is no OpenCL loader; name a libOpenCL.so.1.", loader);
  const auto own = loader.empty() ? os::linked_library(program, "libOpenCL.so") : std::filesystem::absolute(loader);
  for (const auto& found : {own, os::library_with("libOpenCL.so.1", "clGetPlatformIDs"),
                            os::library_with("libOpenCL.so", "clGetPlatformIDs")}) {
    if (found && (!loader.empty() || !has_layers(*found))) stood_in_for = *found;
    if (own || !stood_in_for.empty()) break;
  }
  if (stood_in_for.empty()) return;
  variables[capture::loader_variable] = stood_in_for;
  variables["LD_LIBRARY_PATH"] = in_front_of("LD_LIBRARY_PATH", libraries_.name + ':' + stood_in_for);
  // That beats an RPATH too. But it would also take the calls meant for another loader, which may list other devices.
  if (!own) return;
  variables["LD_PRELOAD"] = os::variable("LD_PRELOAD") + ' ' + libraries_.name + "/libOpenCL.so.1";
  variables["ASAN_OPTIONS"] = in_front_of("ASAN_OPTIONS", "verify_asan_link_order=0");
}

}  // namespace hnstune
