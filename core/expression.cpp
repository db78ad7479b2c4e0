// Binds the names of a parsed expression and interprets it, within a budget of steps.
#include "core/expression.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "core/error.hpp"
#include "core/expression_tree.hpp"
#include "core/text.hpp"

namespace hnstune {
namespace python {
namespace {

class Binder {
 public:
  explicit Binder(const std::vector<std::string>& names) : names_(names) {}

  Node bound(Node root) {
    bind(root);
    return root;
  }

 private:
  void bind(Node& node) {
    const auto same_name = [&](const Node* loop) { return loop->name == node.name; };
    if (node.kind == Kind::loop) {
      node.slot = loops_++;
      bind(node.children[0]);
      enclosing_.push_back(&node);
      bind(node.children[1]);
      enclosing_.pop_back();
    } else if (node.kind != Kind::variable) {
      for (Node& child : node.children) bind(child);
    } else if (const auto loop = std::find_if(enclosing_.rbegin(), enclosing_.rend(), same_name);
               loop != enclosing_.rend()) {
      node.kind = Kind::loop_variable;
      node.slot = (*loop)->slot;
    } else {
      node.slot = std::find(names_.begin(), names_.end(), node.name) - names_.begin();
      if (node.slot == names_.size()) refuse("the name {} is not defined", excerpt(node.name));
    }
  }

  const std::vector<std::string>& names_;
  std::vector<const Node*> enclosing_;
  size_t loops_ = 0;
};

void each_variable(Node& node, const std::function<void(Node&)>& visit) {
  if (node.kind == Kind::variable) visit(node);
  for (Node& child : node.children) each_variable(child, visit);
}

class Interpreter {
 public:
  explicit Interpreter(std::span<const Value> variables) : variables_(variables) {}

  /// The value, where a generator may stand for the list of its items.
  Value iterable(const Node& node) { return node.lazy ? comprehension(node) : run(node); }

  Values arguments(const Node& node) {
    Values values;
    values.reserve(node.children.size());
    for (const Node& child : node.children) {
      const bool iterated = values.empty() && node.kind == Kind::call && node.function->iterates;
      values.push_back(iterated ? iterable(child) : run(child));
    }
    return values;
  }

 private:
  using Predicate = std::function<bool(const Value&)>;

  Value run(const Node& node) {
    steps_.spend(1);
    const auto& parts = node.children;
    switch (node.kind) {
      case Kind::constant: return steps_.copy(node.constant);
      case Kind::variable: return steps_.copy(variables_[node.slot]);
      case Kind::loop_variable: return steps_.copy(loops_[node.slot]);
      case Kind::binary: {
        const Value left = run(parts[0]);
        return operate(node.operators[0], left, run(parts[1]), steps_);
      }
      case Kind::comparison: return chain(node);
      case Kind::logical_and:
      case Kind::logical_or: {
        Value left = run(parts[0]);
        return is_true(left) == (node.kind == Kind::logical_or) ? left : run(parts[1]);
      }
      case Kind::logical_not: return !is_true(run(parts[0]));
      case Kind::conditional: return run(parts[is_true(run(parts[1])) ? 0 : 2]);
      case Kind::list: return make_container(node.container, arguments(node));
      case Kind::loop:
        if (node.lazy) refuse("a generator can only be iterated over; put it in square brackets");
        return comprehension(node);
      case Kind::index:
      case Kind::slice: return subscript(node);
      case Kind::call: break;
    }
    if (!parts.empty() && parts[0].lazy && (node.calls("any") || node.calls("all"))) {
      const bool decisive = node.calls("any");
      return any_item(parts[0], [&](const Value& item) { return is_true(item) == decisive; }) == decisive;
    }
    return node.function->call(arguments(node), steps_);
  }

  Value subscript(const Node& node) {
    const Values parts = arguments(node);
    if (node.kind == Kind::index) return item_at(parts[0], as_integer(parts[1]), steps_);
    std::array<std::optional<int64_t>, 3> limits;
    for (size_t i = 0, next = 1; i < limits.size(); ++i) {
      if (node.given[i]) limits[i] = as_integer(parts[next++]);
    }
    return slice(parts[0], limits, steps_);
  }

  /// Goes through what a loop iterates over. A generator makes no item after the first that `ends` it.
  bool any_item(const Node& node, const Predicate& ends) {
    if (node.lazy) return any_result(node, ends);
    const List items = ordered_members(run(node), steps_);
    return std::any_of(items->begin(), items->end(), ends);
  }

  /// The same for the results of a comprehension, or of one of its clauses.
  bool any_result(const Node& node, const Predicate& ends) {
    const auto& parts = node.children;
    if (node.kind == Kind::list) return ends(run(parts[0]));
    if (node.kind == Kind::conditional) return is_true(run(parts[1])) && any_result(parts[0], ends);
    loops_.resize(std::max(loops_.size(), node.slot + 1));
    return any_item(parts[0], [&](const Value& item) {
      loops_[node.slot] = steps_.copy(item);
      return any_result(parts[1], ends);
    });
  }

  Value comprehension(const Node& node) {
    Values items;
    any_result(node, [&](const Value& item) {
      items.push_back(item);
      return false;
    });
    return make_list(std::move(items));
  }

  bool chain(const Node& node) {
    Value left = run(node.children[0]);
    for (size_t i = 0; i < node.operators.size(); ++i) {
      const Operator op = node.operators[i];
      const Node& next = node.children[i + 1];
      if (next.lazy && i + 1 == node.operators.size() && (op == Operator::in || op == Operator::not_in)) {
        const auto matches = [&](const Value& item) { return compare(Operator::equal, left, item, steps_); };
        return any_item(next, matches) == (op == Operator::in);
      }
      Value right = run(next);
      if (!compare(op, left, right, steps_)) return false;
      left = std::move(right);
    }
    return true;
  }

  std::span<const Value> variables_;
  Values loops_;
  Steps steps_;
};

}  // namespace
}  // namespace python

Expression::Expression(const std::string& source, const std::vector<std::string>& names)
    : Expression(python::Binder(names).bound(python::parse_expression(source))) {}

Expression::Expression(Node root) {
  std::set<size_t> used;
  python::each_variable(root, [&](const Node& variable) { used.insert(variable.slot); });
  used_.assign(used.begin(), used.end());
  root_ = std::make_shared<const Node>(std::move(root));
}

Value Expression::evaluate(std::span<const Value> values) const {
  Value result = python::Interpreter(values).iterable(*root_);
  python::Steps steps;
  return std::holds_alternative<List>(result) ? python::ordered_members(result, steps) : std::move(result);
}

std::vector<Expression> Expression::terms() const {
  if (root_->kind != Node::Kind::logical_and) return {*this};
  std::vector<Expression> all;
  for (const Node& operand : root_->children) {
    for (Expression& term : Expression(operand).terms()) all.push_back(std::move(term));
  }
  return all;
}

Expression Expression::with_constants(size_t first, std::span<const Value> values) const {
  Node root = *root_;
  python::each_variable(root, [&](Node& variable) {
    if (variable.slot < first) return;
    variable.kind = Node::Kind::constant;
    variable.constant = values[variable.slot - first];
  });
  return Expression(std::move(root));
}

std::optional<Progression> Expression::progression() const {
  const Node& inner = root_->calls("list") ? root_->children[0] : *root_;
  if (!inner.calls("range") || !used_.empty()) return std::nullopt;
  return python::range_of(python::Interpreter({}).arguments(inner));
}

bool can_name_variable(const std::string& name) {
  try {
    return is_identifier(name) && !Expression(name, {name}).used().empty();
  } catch (const Error&) {
    return false;
  }
}

}  // namespace hnstune
