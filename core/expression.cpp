// Binds the names of a parsed expression and interprets it, within a budget of steps.
#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.hpp"
#include "core/expression_tree.hpp"
#include "core/text.hpp"

namespace hnstune {
namespace {

using Node = Expression::Node;
using Kind = Node::Kind;
using Values = std::vector<Value>;

void bind_names(Node& node, const std::vector<std::string>& names, std::vector<std::string>& loops,
                std::set<size_t>& used) {
  if (node.kind == Kind::loop) {
    bind_names(node.children[0], names, loops, used);
    loops.push_back(node.name);
    bind_names(node.children[1], names, loops, used);
    loops.pop_back();
  } else if (node.kind != Kind::variable) {
    for (Node& child : node.children) bind_names(child, names, loops, used);
  } else if (const auto inner = std::find(loops.rbegin(), loops.rend(), node.name); inner != loops.rend()) {
    node.kind = Kind::loop_variable;
    node.slot = loops.rend() - inner - 1;
  } else {
    node.slot = std::find(names.begin(), names.end(), node.name) - names.begin();
    if (node.slot == names.size()) refuse("the name {} is not defined", excerpt(node.name));
    used.insert(node.slot);
  }
}

class Interpreter {
 public:
  explicit Interpreter(std::span<const Value> variables) : variables_(variables) {}

  Value run(const Node& node) {
    spend(1);
    const auto& parts = node.children;
    switch (node.kind) {
      case Kind::constant: return charged(node.constant);
      case Kind::variable: return charged(variables_[node.slot]);
      case Kind::loop_variable: return charged(loops_[node.slot]);
      case Kind::binary: return apply(node.operators[0], run(parts[0]), run(parts[1]));
      case Kind::comparison: return chain(node);
      case Kind::logical_and:
      case Kind::logical_or: {
        Value left = run(parts[0]);
        return is_true(left) == (node.kind == Kind::logical_or) ? left : run(parts[1]);
      }
      case Kind::logical_not: return !is_true(run(parts[0]));
      case Kind::conditional: return run(parts[is_true(run(parts[1])) ? 0 : 2]);
      case Kind::list: return make_list(each(parts));
      case Kind::loop: return comprehension(node);
      case Kind::index: {
        const List items = list_of(run(parts[0]));
        const int64_t at = as_integer(run(parts[1]));
        if (at < -std::ssize(*items) || at >= std::ssize(*items)) refuse("the index {} is out of range", at);
        return (*items)[at < 0 ? at + std::ssize(*items) : at];
      }
      case Kind::call: break;
    }
    return call(node, each(parts));
  }

 private:
  void spend(size_t steps) {
    if ((left_ -= static_cast<int64_t>(steps)) < 0) refuse("the expression takes over {} steps", Expression::max_steps);
  }

  /// A copy costs by its length, so that long strings cannot fill the memory.
  const Value& charged(const Value& value) {
    if (const auto* words = std::get_if<std::string>(&value)) spend(words->size() / 32);
    return value;
  }

  static List list_of(const Value& value) {
    if (!std::holds_alternative<List>(value)) refuse("{} is not a list", excerpt(to_string(value)));
    return std::get<List>(value);
  }

  Values each(const std::vector<Node>& nodes) {
    Values values;
    for (const Node& node : nodes) values.push_back(run(node));
    return values;
  }

  void extend(Values& items, const Value& more) {
    const List list = list_of(more);
    spend(list->size());
    for (const Value& item : *list) items.push_back(charged(item));
  }

  Value comprehension(const Node& node) {
    Values items;
    const List iterable = list_of(run(node.children[0]));
    for (const Value& item : *iterable) {
      loops_.push_back(item);
      extend(items, run(node.children[1]));
      loops_.pop_back();
    }
    return make_list(std::move(items));
  }

  Value apply(Operator op, const Value& a, const Value& b) {
    const bool list_first = std::holds_alternative<List>(a);
    if (!list_first && !std::holds_alternative<List>(b)) return arithmetic(op, a, b);
    Values items;
    if (op == Operator::add) {
      extend(items, a);
      extend(items, b);
    } else if (op == Operator::multiply) {
      for (int64_t i = as_integer(list_first ? b : a); i > 0; --i, spend(1)) extend(items, list_first ? a : b);
    } else {
      refuse("lists can only be added and repeated");
    }
    return make_list(std::move(items));
  }

  static std::partial_ordering order(const Value& a, const Value& b) {
    if (a.index() == b.index()) {
      if (const auto* whole = std::get_if<int64_t>(&a)) return *whole <=> std::get<int64_t>(b);
      if (const auto* words = std::get_if<std::string>(&a)) return words->compare(std::get<std::string>(b)) <=> 0;
    }
    return as_real(a) <=> as_real(b);
  }

  bool equal(const Value& a, const Value& b) {
    spend(1);
    const auto is_number = [](const Value& v) { return !std::get_if<std::string>(&v) && !std::get_if<List>(&v); };
    if (a.index() != b.index() && !(is_number(a) && is_number(b))) return false;
    if (!std::holds_alternative<List>(a)) return std::is_eq(order(a, b));
    const Values& left = *std::get<List>(a);
    const Values& right = *std::get<List>(b);
    return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                      [&](const Value& x, const Value& y) { return equal(x, y); });
  }

  bool holds(Operator op, const Value& a, const Value& b) {
    switch (op) {
      case Operator::less: return std::is_lt(order(a, b));
      case Operator::less_equal: return std::is_lteq(order(a, b));
      case Operator::greater: return std::is_gt(order(a, b));
      case Operator::greater_equal: return std::is_gteq(order(a, b));
      case Operator::equal: return equal(a, b);
      case Operator::not_equal: return !equal(a, b);
      default: break;
    }
    const List items = list_of(b);
    return std::any_of(items->begin(), items->end(), [&](const Value& x) { return equal(a, x); }) ==
           (op == Operator::in);
  }

  bool chain(const Node& node) {
    Value left = run(node.children[0]);
    for (size_t i = 0; i < node.operators.size(); ++i) {
      Value right = run(node.children[i + 1]);
      if (!holds(node.operators[i], left, right)) return false;
      left = std::move(right);
    }
    return true;
  }

  Value range(const Values& arguments) {
    const int64_t first = arguments.size() > 1 ? as_integer(arguments[0]) : 0;
    const int64_t stop = as_integer(arguments[arguments.size() > 1 ? 1 : 0]);
    const int64_t step = arguments.size() > 2 ? as_integer(arguments[2]) : 1;
    if (step == 0) refuse("the step of a range is zero");
    Values items;
    for (__int128_t at = first; step > 0 ? at < stop : at > stop; at += step, spend(1)) {
      items.emplace_back(static_cast<int64_t>(at));
    }
    return make_list(std::move(items));
  }

  Value reduce(Function function, const Values& items) {
    spend(items.size());
    const auto less = [](const Value& a, const Value& b) { return std::is_lt(order(a, b)); };
    if (function == Function::any) return std::any_of(items.begin(), items.end(), is_true);
    if (function == Function::all) return std::all_of(items.begin(), items.end(), is_true);
    if (function == Function::sum) {
      Value total = 0;
      for (const Value& item : items) total = arithmetic(Operator::add, total, item);
      return total;
    }
    if (items.empty()) refuse("min and max need at least one value");
    return function == Function::min ? *std::min_element(items.begin(), items.end(), less)
                                     : *std::max_element(items.begin(), items.end(), less);
  }

  Value call(const Node& node, const Values& arguments) {
    const Function function = node.function;
    const bool extreme = function == Function::min || function == Function::max;
    const size_t fewest = function == Function::pow ? 2 : 1;
    if (arguments.size() < fewest || (!extreme && arguments.size() > (function == Function::range ? 3 : fewest))) {
      refuse("{} does not take {} arguments", node.name, arguments.size());
    }
    const Value& x = arguments[0];
    if (extreme && (arguments.size() > 1 || !std::holds_alternative<List>(x))) return reduce(function, arguments);
    const auto whole = [&](double rounded) { return std::holds_alternative<int64_t>(x) ? x : as_integer(rounded); };
    const auto finite = [&](double result) {
      if (!std::isfinite(result)) refuse("{}({}) is no finite real number", node.name, as_real(x));
      return result;
    };
    switch (function) {
      case Function::range: return range(arguments);
      case Function::list: return list_of(x);
      case Function::len: return int64_t{std::ssize(*list_of(x))};
      case Function::abs: return arithmetic(as_real(x) < 0 ? Operator::subtract : Operator::add, 0, x);
      case Function::integer: return whole(std::trunc(as_real(x)));
      case Function::round: return whole(std::nearbyint(as_real(x)));
      case Function::floor: return whole(std::floor(as_real(x)));
      case Function::ceil: return whole(std::ceil(as_real(x)));
      case Function::real: return as_real(x);
      case Function::boolean: return is_true(x);
      case Function::pow: return arithmetic(Operator::power, x, arguments[1]);
      case Function::sqrt: return finite(std::sqrt(as_real(x)));
      case Function::log2: return finite(std::log2(as_real(x)));
      case Function::exp: return finite(std::exp(as_real(x)));
      case Function::sin: return finite(std::sin(as_real(x)));
      case Function::cos: return finite(std::cos(as_real(x)));
      default: return reduce(function, *list_of(x));
    }
  }

  std::span<const Value> variables_;
  Values loops_;
  int64_t left_ = Expression::max_steps;
};

}  // namespace

Expression::Expression(const std::string& source, const std::vector<std::string>& names) {
  Node root = parse_expression(source);
  std::vector<std::string> loops;
  std::set<size_t> used;
  bind_names(root, names, loops, used);
  root_ = std::make_shared<const Node>(std::move(root));
  used_.assign(used.begin(), used.end());
}

Value Expression::evaluate(std::span<const Value> values) const { return Interpreter(values).run(*root_); }

}  // namespace hnstune
