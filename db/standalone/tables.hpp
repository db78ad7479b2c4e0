// Writes C definitions of constant data, and each distinct one only once.
#pragma once

#include <fmt/ranges.h>

#include <string>
#include <unordered_map>
#include <vector>

namespace hnstune::standalone {

/// A number, or C text.
struct Field {
  template <class T>
  Field(const T& value) : text(fmt::format("{}", value)) {}

  std::string text;
};

/// "{a, b, c}". A braced list is worked out in order, so tables get the same names under every compiler.
std::string braces(std::initializer_list<Field> fields);

class Tables {
 public:
  /// An expression for the text, whatever it holds and however long it is.
  std::string text(const std::string& characters);
  /// A pointer to an array with these initializers, or NULL for none.
  std::string array(const std::string& type, const std::vector<std::string>& items);

  /// "COUNT, POINTER", with the initializer that `convert` gives for each item.
  template <class Items, class Convert>
  std::string list(const std::string& type, const Items& items, const Convert& convert) {
    std::vector<std::string> converted;
    converted.reserve(items.size());
    for (const auto& item : items) converted.push_back(convert(item));
    return fmt::format("{}, {}", items.size(), array(type, converted));
  }

  template <class Items>
  std::string texts(const Items& items) {
    return list("char* const", items, [&](const std::string& item) { return text(item); });
  }

  /// Each comes after those that it points to.
  [[nodiscard]] const std::string& definitions() const { return definitions_; }

 private:
  std::string define(const std::string& type, const std::string& initializer);

  std::unordered_map<std::string, std::string> names_;
  std::string definitions_;
};

}  // namespace hnstune::standalone
