#include "spec/draft/text.hpp"

#include <fmt/ranges.h>

namespace hnstune::spec {

static std::string folded(const Line& value, size_t depth) {
  constexpr size_t depth_of_keys = 2;
  const bool lists_objects = value.is_array() && !value.empty() && value[0].is_object();
  if (depth > depth_of_keys || (depth == depth_of_keys && !lists_objects)) return spaced(value);
  const std::string indent = '\n' + std::string(2 * depth, ' ');
  std::vector<std::string> parts;
  for (const auto& [key, item] : value.items())
    parts.push_back(indent + "  " + (value.is_object() ? dump(key) + ": " : "") + folded(item, depth + 1));
  return fmt::format(fmt::runtime(value.is_object() ? "{{{}{}}}" : "[{}{}]"), fmt::join(parts, ","), indent);
}

std::string spaced(const Line& value) {
  if (!value.is_structured()) return dump(value);
  std::vector<std::string> parts;
  for (const auto& [key, item] : value.items())
    parts.push_back((value.is_object() ? dump(key) + ": " : "") + spaced(item));
  return fmt::format(fmt::runtime(value.is_object() ? "{{{}}}" : "[{}]"), fmt::join(parts, ", "));
}

std::string spec_text(const Line& spec) { return folded(spec, 0) + '\n'; }

std::string type_name(const Layout& layout) {
  if (layout.type.kind == 'f') return layout.name();
  return fmt::format("{}int{}{}", layout.type.kind == 'u' ? "u" : "", 8 * layout.type.bytes,
                     layout.lanes > 1 ? fmt::format("x{}", layout.lanes) : "");
}

}  // namespace hnstune::spec
