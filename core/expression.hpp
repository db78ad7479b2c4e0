// Python-style expressions with Python's arithmetic. They are parsed and interpreted, and can reach nothing outside.
#pragma once

#include <span>

#include "core/value.hpp"

namespace hnstune {

class Expression {
 public:
  static constexpr size_t max_length = 1 << 16;
  static constexpr int max_depth = 200;
  /// One step is one operation, or one element of a list that is made or scanned.
  static constexpr int64_t max_steps = 2'000'000;

  /// `names` are the variables that it may use. Throws on anything else, and on bad syntax.
  Expression(const std::string& source, const std::vector<std::string>& names);

  /// `values` stand in the order of `names`.
  [[nodiscard]] Value evaluate(std::span<const Value> values) const;
  /// The positions in `names` of the variables that it uses, ascending.
  [[nodiscard]] const std::vector<size_t>& used() const { return used_; }

  struct Node;

 private:
  std::shared_ptr<const Node> root_;
  std::vector<size_t> used_;
};

bool is_true(const Value& value);
double as_real(const Value& value);
/// Accepts a float only if it is whole.
int64_t as_integer(const Value& value);

}  // namespace hnstune
