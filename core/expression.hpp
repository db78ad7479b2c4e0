// Python-style expressions with Python's arithmetic. They are parsed and interpreted, and can reach nothing outside.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/interval.hpp"
#include "core/random.hpp"
#include "core/value.hpp"
#include "core/value_list.hpp"

namespace hnstune {

/// A list that is too long to hold as values.
struct LazyList {
  size_t size = 0;
  std::function<Value(size_t)> at;
};

/// What only the expressions that make data can reach.
struct DataAccess {
  std::map<size_t, LazyList> lists;  ///< stand in for the variables at these positions
  Random* random = nullptr;          ///< for random()
};

class Expression {
 public:
  static constexpr size_t max_length = 1 << 16;
  static constexpr int max_depth = 200;
  /// One step is one operation, or one element of a list that is made or scanned.
  static constexpr int64_t max_steps = 2'000'000;
  /// For what is worked out once for a whole vector.
  static constexpr int64_t max_steps_once = 50'000'000;

  /// `names` are the variables that it may use. Throws on anything else, and on bad syntax.
  Expression(const std::string& source, const std::vector<std::string>& names);
  /// With whichever variables it uses.
  explicit Expression(const std::string& source);

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// `values` stand in the order of `names`.
  [[nodiscard]] Value evaluate(std::span<const Value> values, const DataAccess& data = {}) const;
  /// With each part worked out ahead that draws no random number and reads no variable at a `varying` position.
  [[nodiscard]] Expression folded(std::span<const Value> values, const DataAccess& data,
                                  const std::vector<size_t>& varying) const;
  /// The positions in `names` of the variables that it uses, ascending.
  [[nodiscard]] const std::vector<size_t>& used() const { return used_; }

  /// Holds every value that it can have while each variable is within its interval.
  [[nodiscard]] Interval bounds(std::span<const Interval> variables) const;
  /// The operands of its outermost `and`s, or else itself.
  [[nodiscard]] std::vector<Expression> terms() const;
  /// With `values` in place of the variables from position `first` on.
  [[nodiscard]] Expression with_constants(size_t first, std::span<const Value> values) const;
  /// Where it is `range(...)` or `list(range(...))` of constants, that range, without making its elements.
  [[nodiscard]] std::optional<Progression> progression() const;

  struct Node;
  [[nodiscard]] const Node& root() const { return *root_; }

 private:
  explicit Expression(Node root);

  std::vector<std::string> names_;  ///< only if it found them itself
  std::shared_ptr<const Node> root_;
  std::vector<size_t> used_;
};

bool is_true(const Value& value);
double as_real(const Value& value);
/// Accepts a float only if it is whole.
int64_t as_integer(const Value& value);
/// False for a word such as True or not, which an expression would not take for a variable.
bool can_name_variable(const std::string& name);

}  // namespace hnstune
