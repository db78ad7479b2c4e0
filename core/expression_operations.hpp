// Python's operators and functions on values. Each gives Python's result or refuses.
#pragma once

#include <array>
#include <compare>
#include <optional>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/expression.hpp"

namespace hnstune::python {

using Values = std::vector<Value>;

// clang-format off
enum class Operator {
  add, subtract, multiply, divide, floor_divide, modulo, power, shift_left, shift_right, bit_and, bit_or, bit_xor,
  less, less_equal, greater, greater_equal, equal, not_equal, in, not_in, is, is_not
};
// clang-format on

/// What is left of one evaluation's budget.
class Steps {
 public:
  explicit Steps(size_t most = Expression::max_steps) : most_(most), left_(most) {}

  void spend(size_t steps) {
    if (steps > left_) refuse("the expression takes over {} steps", most_);
    left_ -= steps;
  }

  /// A copy costs by its length, so that long strings cannot fill the memory.
  const Value& copy(const Value& value) {
    const auto* words = std::get_if<std::string>(&value);
    spend(1 + (words != nullptr ? words->size() / sizeof(Value) : 0));
    return value;
  }

 private:
  size_t most_, left_;
};

// Numbers: arithmetic.cpp

/// Applies an arithmetic or bitwise operator to two numbers.
Value arithmetic(Operator op, const Value& a, const Value& b);
/// Exact, also between a float and an integer that no float holds.
std::partial_ordering compare_numbers(const Value& a, const Value& b);
Value round_to_digits(const Value& number, int64_t digits);
/// Removes a literal such as 1_000, 0b11 or 1.5e3 from the start of `text`, if there is one.
std::optional<Value> take_number(std::string_view& text);

// Strings and containers: expression_sequences.cpp

/// All are a List, but Python tells them apart: (1, 2) != [1, 2], and a set has no order.
enum class Container { list, tuple, range, set };

Value make_container(Container container, Values items);
Container container_of(const List& list);
/// The items of a container or the letters of a string, for a use that does not depend on their order.
List members(const Value& value, Steps& steps);
/// The same in order, which a set refuses.
List ordered_members(const Value& value, Steps& steps);
Value item_at(const Value& sequence, int64_t index, Steps& steps);
Value slice(const Value& sequence, const std::array<std::optional<int64_t>, 3>& start_stop_step, Steps& steps);
/// The positions that a slice takes of a sequence of this size.
Progression slice_positions(int64_t size, const std::array<std::optional<int64_t>, 3>& start_stop_step);
/// Counts a negative index from the end, and refuses one that is out of range.
size_t position_in(size_t size, int64_t index);
Value operate(Operator op, const Value& a, const Value& b, Steps& steps);
bool compare(Operator op, const Value& a, const Value& b, Steps& steps);

// Functions: expression_functions.cpp

struct Function {
  std::string_view name;
  size_t fewest, most;  ///< arguments
  Value (*call)(const Values& arguments, Steps& steps);
  bool iterates = false;  ///< over its first argument, which may then be a generator
};

/// Refuses an unknown name, and a number of arguments that the function does not take.
const Function& find_function(std::string_view name, size_t arguments);
Progression range_of(const Values& arguments);

}  // namespace hnstune::python
