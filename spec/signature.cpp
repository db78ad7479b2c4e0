#include "spec/signature.hpp"

#include <cstring>

#include "core/text.hpp"

namespace hnstune::spec {
namespace {

struct VectorType {
  ScalarType lane;
  size_t lanes = 1;  ///< as stored: four for three
};

std::optional<VectorType> built_in_type(std::string name) {
  if (name.starts_with("unsigned ")) name.replace(0, std::strlen("unsigned "), "u");
  const size_t digits = name.find_last_not_of("0123456789") + 1;
  const auto lane = scalar_type_named(name.substr(0, digits));
  const size_t lanes = parse_number<size_t>(name.substr(digits)).value_or(1);
  return lane ? std::optional(VectorType{*lane, lanes == 3 ? 4 : lanes}) : std::nullopt;
}

/// Has the device tell what a typedef stands for, from the bytes of its one. Nothing for a struct.
std::optional<VectorType> defined_type(Session& session, const Source& source, const std::string& options,
                                       const std::string& name) {
  const std::string probe = fmt::format(R"(
kernel void hnstune_type(global uchar* hnstune_out) {{
  *(global {0}*)hnstune_out = ({0})(1);
  hnstune_out[128] = sizeof({0});
  hnstune_out[129] = vec_step({0});
}})",
                                        name);
  std::array<uint8_t, 130> told{};
  try {
    const cl::Buffer out(session.context(), CL_MEM_WRITE_ONLY, told.size());
    Launcher launcher{session.queue()};
    launcher.launch(session.kernel({source.text + probe, source.options}, options, "hnstune_type"), {1}, {1}, out);
    launcher.queue.enqueueReadBuffer(out, CL_TRUE, 0, told.size(), told.data());
  } catch (const BuildFailure&) {
    return std::nullopt;
  }
  if (told[129] == 0) return std::nullopt;
  return VectorType{{told[0] == 1 ? 'i' : 'f', size_t{told[128]} / told[129]}, told[129]};
}

bool agrees(const Argument& argument, const VectorType& taken, bool is_volatile) {
  const ScalarType given = argument.type;
  const bool same_lane = given.bytes == taken.lane.bytes && (given.kind == 'f') == (taken.lane.kind == 'f');
  // Bytes stand for anything, OpenCL has no atomics on floats, and halves travel as shorts.
  const bool halves = given.bytes == 2 && taken.lane.bytes == 2;
  if (argument.memory == Argument::Memory::scalar)
    return argument.element_bytes() == taken.lane.bytes * taken.lanes && (same_lane || halves || given.bytes == 1);
  if (argument.memory == Argument::Memory::local)
    return given.bytes == 1 || argument.element_bytes() >= taken.lane.bytes;
  return same_lane || halves || given.bytes == 1 || taken.lane.bytes == 1 ||
         (is_volatile && given.bytes == taken.lane.bytes);
}

std::string description(Argument::Memory memory, const std::string& type) {
  return fmt::format("{} {}", std::array{"a scalar", "a vector of", "local memory of"}.at(static_cast<size_t>(memory)),
                     type);
}

}  // namespace

std::string find_mismatch(Session& session, const Plan& plan, const Shape& shape,
                          const std::vector<Argument>& arguments, Scrutiny scrutiny) {
  const Source& source = *plan.programs[0].source;
  const std::string options = resolve(plan, shape).options;
  const cl::Kernel kernel = session.kernel(source, options, plan.entry);
  if (const size_t taken = kernel.getInfo<CL_KERNEL_NUM_ARGS>(); taken != arguments.size())
    return fmt::format("{} takes {} arguments, but the spec gives {}", plan.entry, taken, arguments.size());

  for (cl_uint i = 0; i < arguments.size(); ++i) {
    cl_kernel_arg_address_qualifier space = 0;
    if (clGetKernelArgInfo(kernel(), i, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, nullptr) != CL_SUCCESS)
      break;
    const Argument& argument = arguments[i];
    const auto memory = space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? Argument::Memory::scalar
                        : space == CL_KERNEL_ARG_ADDRESS_LOCAL ? Argument::Memory::local
                                                               : Argument::Memory::vector;
    const std::string name(trim(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(i), std::string_view(" *\0", 3)));
    const bool is_object = name == "sampler_t" || (name.starts_with("image") && name.ends_with("_t"));
    bool fits = memory == argument.memory && !is_object;
    if (fits && (scrutiny == Scrutiny::every_type || memory == Argument::Memory::scalar)) {
      auto taken = built_in_type(name);
      if (!taken && scrutiny == Scrutiny::every_type && is_identifier(name) && name != "void")
        taken = defined_type(session, source, options, name);
      fits = !taken || agrees(argument, *taken,
                              (kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(i) & CL_KERNEL_ARG_TYPE_VOLATILE) != 0);
    }
    if (fits) continue;
    return fmt::format(
        "{}: '{}' is {}, but {} takes {} there", argument.where, argument.name,
        description(argument.memory, argument.type.name() + (argument.lanes > 1 ? std::to_string(argument.lanes) : "")),
        plan.entry, is_object ? name : description(memory, name));
  }
  return {};
}

}  // namespace hnstune::spec
