// What a configuration of a user's kernel needs of a device, as the compiler tells it.
#include <set>

#include "core/text.hpp"
#include "opencl/interpreter.hpp"
#include "spec/compiler.hpp"
#include "spec/signature.hpp"
#include "spec/words.hpp"
#include "spec/workload.hpp"

namespace hnstune::spec {
namespace {

/// Whether it stops building without these scalar types and their vectors, as on a device without `extension`.
bool needs_types(const Compiler& compiler, std::initializer_list<const char*> types, const std::string& extension) {
  std::string spoilt = fmt::format("#undef {}\n", extension);
  for (const char* type : types) {
    for (const char* lanes : {"", "2", "3", "4", "8", "16"}) spoilt += fmt::format("#define {}{} ?\n", type, lanes);
  }
  return !compiler.build(spoilt + compiler.source.text);
}

/// The extensions that it enables even where the device does not announce them.
std::set<std::string> enabled_extensions(const Compiler& compiler) {
  std::set<std::string> named;
  std::string head;
  std::string body;
  std::string tail;
  for (const std::string_view line : split(compiler.source.text, "\n")) {
    body.append(line) += '\n';
    const auto words = directive_words(line);
    if (words.size() < 5 || words[0] != "pragma" || words[2] != "EXTENSION" || words[4] == "disable") continue;
    const std::string name(words[3]);
    if (!compiler.session.info().has(name)) continue;
    body += fmt::format("#define HNSTUNE_{}\n", name);
    if (!named.insert(name).second) continue;
    head += fmt::format("#undef {}\n", name);
    tail += fmt::format("#ifdef HNSTUNE_{0}\nkernel void hnstune_{0}(global int* hnstune_out) {{}}\n#endif\n", name);
  }
  if (const auto program = named.empty() ? std::nullopt : compiler.build(head + body + tail)) {
    const std::string kernels = program->getInfo<CL_PROGRAM_KERNEL_NAMES>();
    std::erase_if(named, [&](const std::string& name) { return !mentions(kernels, "hnstune_" + name); });
  }
  return named;
}

void add_needs(Plan& plan, const Compiler& compiler, const std::string& code) {
  const auto appears = [&](const char* word) {
    return code.find(word) != std::string::npos || compiler.options.find(word) != std::string::npos;
  };
  std::set<std::string> extensions = enabled_extensions(compiler);
  // Doubles need no pragma, and the pragma alone needs no doubles.
  const std::string fp64 = "cl_khr_fp64";
  extensions.erase(fp64);
  extensions.insert(plan.extensions.begin(), plan.extensions.end());
  if (!extensions.contains(fp64) && appears("double") && needs_types(compiler, {"double", "convert_double"}, fp64))
    extensions.insert(fp64);
  plan.extensions.assign(extensions.begin(), extensions.end());
  plan.needs_int64 =
      plan.needs_int64 || (appears("long") && needs_types(compiler, {"long", "ulong"}, "cles_khr_int64"));
}

}  // namespace

Plan SpecWorkload::inspected_plan(Session& session, const Config& config, const Shape& shape) const {
  Plan inspected = plan(config, shape);
  type_numbers(session, inspected, shape);
  Plan without_buffers = inspected;
  without_buffers.memory.clear();
  const int64_t taken = Interpreter(session, {without_buffers, as_values(shape)}).local_bytes();
  if (taken > resolve(inspected, shape).local_bytes)
    inspected.local_bytes = fmt::format("max({}, {})", inspected.local_bytes, taken);

  const Schedule schedule = unroll(inspected, as_values(shape));
  for (size_t i = 0; i < schedule.options.size(); ++i) {
    const Compiler compiler{session, *inspected.programs[i].source, schedule.options[i]};
    if (compiler.build(compiler.source.text)) add_needs(inspected, compiler, spec_.kernel.units[i].file.code);
  }
  // An application that set such a scalar would change only some of its uses.
  for_each_step(inspected.steps, [&](Step& step) {
    for (hnstune::Argument& passed : step.arguments) {
      const Argument* argument = find_argument(spec_.arguments, passed.name);
      if (argument != nullptr && argument->is_fixed) passed.name += " (fixed by the spec)";
    }
  });
  return inspected;
}

}  // namespace hnstune::spec
