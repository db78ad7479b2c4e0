#include "spec/draft/types.hpp"

#include <fmt/ranges.h>

#include "core/text.hpp"
#include "spec/signature.hpp"

namespace hnstune::spec {

Layout layout_of(const Json& type) { return read_layout({{{"Type", type}}, "", ""}); }

Line struct_type(const Compiler& compiler, const Outline& outline, const std::string& type) {
  Line members = Line::array();
  for (const Tokens declaration : outline.members_of(type)) {
    const size_t words = declaration[0] == "unsigned" && built_in_type(token_at(declaration, 1)) ? 2 : 1;
    const auto layout = compiler.number_type(fmt::format("{}", fmt::join(declaration.first(words), " ")));
    for (const Tokens one : pieces(declaration.subspan(words), ",")) {
      const auto length = one.size() == 4 ? parse_number<int64_t>(one[2]) : std::nullopt;
      if (!layout || (one.size() != 1 && !length)) return {};
      members.push_back({one[0], type_name(*layout)});
      if (length) members.back().push_back(*length);
    }
  }
  try {
    return struct_mismatch(compiler, layout_of(members), type).empty() ? members : Line();
  } catch (const Error&) {  // It has no members, or is too large.
    return {};
  }
}

std::vector<Typed> typed_arguments(Session& session, const Spec& spec) try {
  const Plan plan = spec.kernel.with_config(spec.document.defaults);
  const Compiler compiler{session, *plan.programs[0].source, resolve(plan, spec.document.sizes).options};
  const Outline outline(spec.kernel.units[0].file.code, plan.entry, {});
  std::vector<Typed> all;
  const cl::Kernel kernel = session.kernel(compiler.source, compiler.options, plan.entry);
  for (const Declared& declared : declared_arguments(kernel).value_or(std::vector<Declared>{})) {
    Typed& typed = all.emplace_back(Typed{declared.name, declared.memory, {}, !declared.is_read_only});
    if (declared.memory == Argument::Memory::image || declared.memory == Argument::Memory::sampler) continue;
    const auto layout = compiler.number_type(declared.type == "void" ? "uchar" : declared.type);
    typed.type = layout ? Json(type_name(*layout)) : Json(struct_type(compiler, outline, declared.type));
    typed.may_be_written = typed.may_be_written && outline.may_write(declared.name);
  }
  return all;
} catch (const BuildFailure& log) {
  refuse("its source does not build: {}", log.what());
}

}  // namespace hnstune::spec
