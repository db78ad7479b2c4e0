// The syntax tree that the expression parser hands to the interpreter, and the arithmetic of its operators.
#pragma once

#include "core/expression.hpp"

namespace hnstune {

// clang-format off
enum class Operator {
  add, subtract, multiply, divide, floor_divide, modulo, power, shift_left, shift_right, bit_and, bit_or, bit_xor,
  less, less_equal, greater, greater_equal, equal, not_equal, in, not_in
};

enum class Function {
  range, list, min, max, sum, len, any, all, abs, integer, real, boolean, round, pow, floor, ceil, sqrt, log2, exp, sin,
  cos
};
// clang-format on

struct Expression::Node {
  enum class Kind {
    constant,
    variable,       ///< `slot` is a position in the names
    loop_variable,  ///< `slot` counts the enclosing loops from the outermost
    binary,
    comparison,  ///< a chain: one operator between each two children
    logical_and,
    logical_or,
    logical_not,
    conditional,  ///< value, condition, alternative
    list,
    loop,  ///< iterable, then a list-valued body whose results are joined
    index,
    call
  };

  Kind kind = Kind::constant;
  std::vector<Node> children;
  Value constant;
  std::string name;
  size_t slot = 0;
  std::vector<Operator> operators;
  Function function = Function::range;
  int height = 1;
};

Expression::Node parse_expression(const std::string& source);
/// Applies an arithmetic or bitwise operator to two numbers.
Value arithmetic(Operator op, const Value& a, const Value& b);

}  // namespace hnstune
