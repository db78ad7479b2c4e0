#include "db/standalone/tables.hpp"

#include "db/export.hpp"

namespace hnstune::standalone {
namespace {

constexpr size_t line_width = 116;
/// C99 promises string literals of up to 4095 characters.
constexpr size_t longest_literal = 4000;
/// A text of this length is cheaper to name than to repeat.
constexpr size_t shortest_shared_text = 100;

std::string wrapped(const std::vector<std::string>& items) {
  std::string lines;
  size_t column = line_width;
  for (const std::string& item : items) {
    if (column + item.size() > line_width) {
      lines += "\n ";
      column = 0;
    }
    lines += " " + item + ",";
    column += item.size() + 2;
  }
  return "{" + lines + "\n}";
}

}  // namespace

std::string braces(std::initializer_list<Field> fields) {
  std::string joined;
  for (const Field& field : fields) joined += (joined.empty() ? "" : ", ") + field.text;
  return "{" + joined + "}";
}

std::string Tables::text(const std::string& characters) {
  if (characters.size() < shortest_shared_text) return c_string(characters);
  if (characters.size() <= longest_literal) return define("char", c_string(characters));
  std::vector<std::string> codes;
  for (const unsigned char c : characters + '\0')
    codes.push_back(c < 128 ? std::to_string(c) : fmt::format("'\\{:o}'", c));
  return array("char", codes);
}

std::string Tables::array(const std::string& type, const std::vector<std::string>& items) {
  if (items.empty()) return "NULL";
  const std::string line = fmt::format("{{{}}}", fmt::join(items, ", "));
  return define(type, line.size() < line_width / 2 || items.size() == 1 ? line : wrapped(items));
}

std::string Tables::define(const std::string& type, const std::string& initializer) {
  const auto [entry, is_new] = names_.emplace(type + initializer, fmt::format("hnstune_tuned_{}", names_.size()));
  if (is_new) definitions_ += fmt::format("static const {} {}[] = {};\n", type, entry->second, initializer);
  return entry->second;
}

}  // namespace hnstune::standalone
