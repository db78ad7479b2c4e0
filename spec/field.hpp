// A place in a spec's JSON that knows its own path, for messages. Keys match in any letter case.
#pragma once

#include <optional>

#include "core/error.hpp"
#include "core/json.hpp"

namespace hnstune::spec {

class Field {
 public:
  Field(const Json& json, std::string file, std::string path)
      : json_(&json), file_(std::move(file)), path_(std::move(path)) {}

  [[nodiscard]] const Json& json() const { return *json_; }
  /// Other contents in its place, which must outlive the result.
  [[nodiscard]] Field with(const Json& json) const { return {json, file_, path_}; }
  /// "FILE: $.Path.To[0].It"
  [[nodiscard]] std::string where() const { return file_ + ": " + path_; }
  [[noreturn]] void expected(const std::string& what, const std::string& hint = "") const;

  /// The member under `key` or its `alias`, unless it is absent or null.
  [[nodiscard]] std::optional<Field> find(const std::string& key, const std::string& alias = "") const;
  [[nodiscard]] Field at(const std::string& key, const std::string& alias = "") const;
  /// The elements of the member; none where it is absent, and itself where it is no array.
  [[nodiscard]] std::vector<Field> list(const std::string& key, const std::string& alias = "") const;
  /// Itself where it is no array.
  [[nodiscard]] std::vector<Field> elements() const;
  /// The member, which is false where it is absent.
  [[nodiscard]] bool flag(const std::string& key) const;
  [[nodiscard]] std::vector<std::pair<std::string, Field>> members() const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] double number() const;
  /// A number or a string, as an expression.
  [[nodiscard]] std::string expression() const;
  /// The position of the text among `names`.
  [[nodiscard]] size_t choice(const std::vector<std::string>& names) const;

 private:
  const Json* json_;
  std::string file_, path_;
};

/// Runs `body`, and puts `where` in front of what an expression throws.
template <class Body>
auto located(const std::string& where, const Body& body) {
  try {
    return body();
  } catch (const Error& error) {
    refuse("{}: {}{}", where, error.what(), std::string_view(error.what()).ends_with('?') ? "" : ".");
  }
}

}  // namespace hnstune::spec
