// The syntax tree that the expression parser hands to the interpreter.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/expression.hpp"
#include "core/expression_operations.hpp"

namespace hnstune {

struct Expression::Node {
  enum class Kind {
    constant,
    variable,       ///< `slot` is a position in the names
    loop_variable,  ///< `slot` is that of its loop
    binary,
    comparison,  ///< a chain: one operator between each two children
    logical_and,
    logical_or,
    logical_not,
    conditional,  ///< value, condition, alternative
    list,
    loop,  ///< iterable, then a further loop, a conditional or a list of the item. Each has a `slot` of its own
    index,
    slice,  ///< the sequence, then those of start, stop and step that are `given`
    call
  };

  Kind kind = Kind::constant;
  std::vector<Node> children;
  Value constant;
  std::string name;
  size_t slot = 0;
  std::vector<python::Operator> operators;
  const python::Function* function = nullptr;
  python::Container container = python::Container::list;
  bool lazy = false;  ///< a generator, whose items are made only as they are needed
  std::array<bool, 3> given{};
  int height = 1;

  [[nodiscard]] bool calls(std::string_view called) const { return kind == Kind::call && function->name == called; }
};

namespace python {

using Node = Expression::Node;
using Kind = Node::Kind;

Node parse_expression(const std::string& source);

}  // namespace python
}  // namespace hnstune
