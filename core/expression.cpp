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
  /// Adds to `names`, if it is `open`.
  Binder(std::vector<std::string> names, bool open) : names(std::move(names)), open_(open) {}

  std::vector<std::string> names;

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
      node.slot = std::find(names.begin(), names.end(), node.name) - names.begin();
      if (node.slot < names.size()) return;
      if (!open_) refuse("the name {} is not defined{}", excerpt(node.name), suggestion(node.name, names));
      names.push_back(node.name);
    }
  }

  bool open_;
  std::vector<const Node*> enclosing_;
  size_t loops_ = 0;
};

void each_variable(Node& node, const std::function<void(Node&)>& visit) {
  if (node.kind == Kind::variable) visit(node);
  for (Node& child : node.children) each_variable(child, visit);
}

class Interpreter {
 public:
  Interpreter(std::span<const Value> variables, const DataAccess& data, size_t most_steps = Expression::max_steps)
      : variables_(variables), data_(data), steps_(most_steps) {}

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
      case Kind::variable:
        if (const LazyList* list = lazy_list(node)) return items_of(*list, {0, 1, list->size});
        return steps_.copy(variables_[node.slot]);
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
    if (data_.random != nullptr && node.calls("random")) return data_.random->uniform();
    if (const LazyList* list = parts.size() == 1 ? lazy_list(parts[0]) : nullptr; list != nullptr && node.calls("len"))
      return static_cast<int64_t>(list->size);
    if (parts.size() == 1 && node.calls("sum") && (parts[0].lazy || lazy_list(parts[0]) != nullptr)) {
      Value total = 0;
      any_item(parts[0], [&](const Value& item) {
        total = operate(Operator::add, total, item, steps_);
        return false;
      });
      return total;
    }
    return node.function->call(arguments(node), steps_);
  }

  [[nodiscard]] const LazyList* lazy_list(const Node& node) const {
    const auto found = node.kind == Kind::variable ? data_.lists.find(node.slot) : data_.lists.end();
    return found == data_.lists.end() ? nullptr : &found->second;
  }

  Value items_of(const LazyList& list, const Progression& positions) {
    steps_.spend(positions.size);
    Values items(positions.size);
    for (size_t i = 0; i < items.size(); ++i) items[i] = list.at(positions.at(i));
    return make_list(std::move(items));
  }

  Value subscript(const Node& node) {
    const auto& parts = node.children;
    const LazyList* list = lazy_list(parts[0]);
    const Value sequence = list != nullptr ? Value() : run(parts[0]);
    if (node.kind == Kind::index) {
      const int64_t index = as_integer(run(parts[1]));
      return list != nullptr ? list->at(position_in(list->size, index)) : item_at(sequence, index, steps_);
    }
    std::array<std::optional<int64_t>, 3> limits;
    for (size_t i = 0, next = 1; i < limits.size(); ++i) {
      if (node.given[i]) limits[i] = as_integer(run(parts[next++]));
    }
    if (list == nullptr) return slice(sequence, limits, steps_);
    return items_of(*list, slice_positions(static_cast<int64_t>(list->size), limits));
  }

  /// Goes through what a loop iterates over. A generator makes no item after the first that `ends` it.
  bool any_item(const Node& node, const Predicate& ends) {
    if (node.lazy) return any_result(node, ends);
    if (const LazyList* list = lazy_list(node)) {
      for (size_t i = 0; i < list->size; ++i) {
        if (ends(list->at(i))) return true;
      }
      return false;
    }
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
  const DataAccess& data_;
  Values loops_;
  Steps steps_;
};

struct Folder {
  std::span<const Value> variables;
  const DataAccess& data;
  const std::vector<size_t>& varying;

  /// `loops` are those that start within the part in question.
  bool is_fixed(const Node& node, std::set<size_t>& loops) const {
    if (node.kind == Kind::loop) loops.insert(node.slot);
    if (node.kind == Kind::loop_variable) return loops.contains(node.slot);
    if (node.kind == Kind::variable) return std::find(varying.begin(), varying.end(), node.slot) == varying.end();
    return !node.calls("random") && std::all_of(node.children.begin(), node.children.end(),
                                                [&](const Node& child) { return is_fixed(child, loops); });
  }

  /// A `clause` of a comprehension is no value by itself.
  void fold(Node& node, bool clause = false) const {
    if (std::set<size_t> loops; !clause && !node.lazy && !node.children.empty() && is_fixed(node, loops)) {
      try {
        node = {.constant = Interpreter(variables, data, Expression::max_steps_once).iterable(node)};
      } catch (const Error&) {  // It is reported if it is ever reached.
      }
      return;
    }
    for (size_t i = 0; i < node.children.size(); ++i)
      fold(node.children[i], node.kind == Kind::loop ? i == 1 : clause && node.kind == Kind::conditional && i == 0);
  }
};

}  // namespace
}  // namespace python

Expression::Expression(const std::string& source, const std::vector<std::string>& names)
    : Expression(python::Binder(names, false).bound(python::parse_expression(source))) {}

Expression::Expression(const std::string& source) {
  python::Binder binder({}, true);
  *this = Expression(binder.bound(python::parse_expression(source)));
  names_ = std::move(binder.names);
}

Expression::Expression(Node root) {
  std::set<size_t> used;
  python::each_variable(root, [&](const Node& variable) { used.insert(variable.slot); });
  used_.assign(used.begin(), used.end());
  root_ = std::make_shared<const Node>(std::move(root));
}

Value Expression::evaluate(std::span<const Value> values, const DataAccess& data) const {
  Value result = python::Interpreter(values, data).iterable(*root_);
  python::Steps steps;
  return std::holds_alternative<List>(result) ? python::ordered_members(result, steps) : std::move(result);
}

Expression Expression::folded(std::span<const Value> values, const DataAccess& data,
                              const std::vector<size_t>& varying) const {
  Node root = *root_;
  python::Folder{values, data, varying}.fold(root);
  return Expression(std::move(root));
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
  return python::range_of(python::Interpreter({}, {}).arguments(inner));
}

bool can_name_variable(const std::string& name) {
  try {
    return is_identifier(name) && !Expression(name, {name}).used().empty();
  } catch (const Error&) {
    return false;
  }
}

}  // namespace hnstune
