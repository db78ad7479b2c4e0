#include "spec/compiler.hpp"

#include <cstring>

#include "core/text.hpp"

namespace hnstune::spec {

std::optional<std::vector<Declared>> declared_arguments(const cl::Kernel& kernel) {
  using Memory = Argument::Memory;
  constexpr std::string_view junk(" *\0", 3);
  std::vector<Declared> all;
  for (cl_uint i = 0; i < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++i) {
    cl_kernel_arg_address_qualifier space = 0;
    if (clGetKernelArgInfo(kernel(), i, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, nullptr) != CL_SUCCESS)
      return std::nullopt;
    Declared& one = all.emplace_back();
    one.name = trim(kernel.getArgInfo<CL_KERNEL_ARG_NAME>(i), junk);
    if (one.name.starts_with("_cl_")) one.name.erase(0, std::strlen("_cl_"));  // PoCL so renames words such as length.
    one.type = trim(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(i), junk);
    one.memory = one.type == "sampler_t"                                                         ? Memory::sampler
                 : one.type.starts_with("image") && one.type.find("d_") == std::strlen("image2") ? Memory::image
                 : space == CL_KERNEL_ARG_ADDRESS_PRIVATE                                        ? Memory::scalar
                 : space == CL_KERNEL_ARG_ADDRESS_LOCAL                                          ? Memory::local
                                                                                                 : Memory::vector;
    const auto qualifiers = kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(i);
    const auto access = kernel.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(i);
    one.is_read_only = one.memory == Memory::image
                           ? access == CL_KERNEL_ARG_ACCESS_READ_ONLY
                           : (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0 || space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    one.is_write_only = one.memory == Memory::image && access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
    one.is_volatile = (qualifiers & CL_KERNEL_ARG_TYPE_VOLATILE) != 0;
  }
  return all;
}

std::optional<Layout> built_in_type(std::string name) {
  if (name.starts_with("unsigned ")) name.replace(0, std::strlen("unsigned "), "u");
  const size_t digits = name.find_last_not_of("0123456789") + 1;
  const auto lane = scalar_type_named(name.substr(0, digits));
  const size_t lanes = parse_number<size_t>(name.substr(digits)).value_or(1);
  return lane ? std::optional(Layout{*lane, lanes == 3 ? 4 : lanes}) : std::nullopt;
}

std::optional<cl::Program> Compiler::build(const std::string& text) const {
  try {
    return session.program({text, source.options}, options);
  } catch (const BuildFailure&) {
    return std::nullopt;
  }
}

std::vector<uint32_t> Compiler::evaluate(const std::string& type, const std::vector<std::string>& expressions) const {
  constexpr size_t widest_vector = 128;
  std::string probe =
      fmt::format("\nkernel void hnstune_ask(global uint* hnstune_out, global {}* hnstune_it) {{\n", type);
  for (size_t i = 0; i < expressions.size(); ++i) probe += fmt::format("  hnstune_out[{}] = {};\n", i, expressions[i]);
  const auto program = build(source.text + probe + "}\n");
  if (!program) return {};
  std::vector<uint32_t> told(expressions.size());
  const size_t bytes = told.size() * sizeof(uint32_t);
  const cl::Buffer out(session.context(), CL_MEM_WRITE_ONLY, bytes);
  const cl::Buffer room(session.context(), CL_MEM_READ_WRITE, widest_vector);
  Launcher launcher{session.queue()};
  launcher.launch({*program, "hnstune_ask"}, {1}, {1}, out, room);
  launcher.queue.enqueueReadBuffer(out, CL_TRUE, 0, bytes, told.data());
  return told;
}

std::optional<Layout> Compiler::number_type(const std::string& name) const {
  if (auto plain = built_in_type(name); plain || name == "void" || name.starts_with("struct ")) return plain;
  // The first byte of a one tells integers from floats.
  const auto told = evaluate(name, {"sizeof(*hnstune_it)", fmt::format("vec_step({})", name),
                                    fmt::format("(*hnstune_it = ({})(1), *(global uchar*)hnstune_it)", name)});
  if (told.empty() || told[1] == 0) return std::nullopt;
  return Layout{{told[2] == 1 ? 'u' : 'f', told[0] / told[1]}, told[1]};
}

}  // namespace hnstune::spec
