// What a configuration of a user's kernel needs of a device, as the compiler tells it.
#include <set>

#include "core/text.hpp"
#include "opencl/interpreter.hpp"
#include "spec/workload.hpp"

namespace hnstune::spec {
namespace {

/// Builds variations of one configuration's source.
struct Compiler {
  Session& session;
  const Source& source;
  std::string options;

  [[nodiscard]] std::optional<cl::Program> build(const std::string& text) const {
    try {
      return session.program({text, source.options}, options);
    } catch (const BuildFailure&) {
      return std::nullopt;
    }
  }

  /// Whether it stops building without these scalar types and their vectors, as on a device without `extension`.
  [[nodiscard]] bool needs_types(std::initializer_list<const char*> types, const std::string& extension) const {
    std::string spoilt = fmt::format("#undef {}\n", extension);
    for (const char* type : types) {
      for (const char* lanes : {"", "2", "3", "4", "8", "16"}) spoilt += fmt::format("#define {}{} ?\n", type, lanes);
    }
    return !build(spoilt + source.text);
  }

  /// The extensions that it enables even where the device does not announce them.
  [[nodiscard]] std::set<std::string> enabled_extensions(const DeviceInfo& device) const {
    std::set<std::string> named;
    std::string head;
    std::string body;
    std::string tail;
    for (const std::string_view line : split(source.text, "\n")) {
      body.append(line) += '\n';
      const auto words = directive_words(line);
      if (words.size() < 5 || words[0] != "pragma" || words[2] != "EXTENSION" || words[4] == "disable") continue;
      const std::string name(words[3]);
      if (!device.has(name)) continue;
      body += fmt::format("#define HNSTUNE_{}\n", name);
      if (!named.insert(name).second) continue;
      head += fmt::format("#undef {}\n", name);
      tail += fmt::format("#ifdef HNSTUNE_{0}\nkernel void hnstune_{0}(global int* hnstune_out) {{}}\n#endif\n", name);
    }
    if (const auto program = named.empty() ? std::nullopt : build(head + body + tail)) {
      const std::string kernels = program->getInfo<CL_PROGRAM_KERNEL_NAMES>();
      std::erase_if(named, [&](const std::string& name) { return !mentions(kernels, "hnstune_" + name); });
    }
    return named;
  }
};

}  // namespace

Plan SpecWorkload::inspected_plan(Session& session, const Config& config, const Shape& shape) const {
  Plan inspected = plan(config, shape);
  const Launch launch = resolve(inspected, shape);
  Plan without_buffers = inspected;
  without_buffers.memory.clear();
  const int64_t taken = Interpreter(session, {without_buffers, as_values(shape)}).local_bytes();
  if (taken > launch.local_bytes) inspected.local_bytes = fmt::format("max({}, {})", inspected.local_bytes, taken);

  const Compiler compiler{session, *traits().source, launch.options};
  const auto appears = [&](const char* word) {
    return spec_.kernel.file.code.find(word) != std::string::npos || launch.options.find(word) != std::string::npos;
  };
  std::set<std::string> extensions = compiler.enabled_extensions(session.info());
  // Doubles need no pragma, and the pragma alone needs no doubles.
  const std::string fp64 = "cl_khr_fp64";
  extensions.erase(fp64);
  extensions.insert(inspected.extensions.begin(), inspected.extensions.end());
  if (!extensions.contains(fp64) && appears("double") && compiler.needs_types({"double", "convert_double"}, fp64))
    extensions.insert(fp64);
  inspected.extensions.assign(extensions.begin(), extensions.end());
  inspected.needs_int64 =
      inspected.needs_int64 || (appears("long") && compiler.needs_types({"long", "ulong"}, "cles_khr_int64"));
  return inspected;
}

}  // namespace hnstune::spec
