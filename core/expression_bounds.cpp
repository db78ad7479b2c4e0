// Interval arithmetic over an expression, which tells that a condition fails before all its variables are chosen.
// Rounding never reverses an order, so an operation on the ends in doubles bounds the same operation in between.
#include <algorithm>
#include <cmath>
#include <optional>

#include "core/expression_tree.hpp"

namespace hnstune {
namespace python {
namespace {

using Intervals = std::vector<Interval>;

/// The C library's functions may be off by a few units in the last place, and so out of order by as much.
constexpr double library_error = 1e-14;
/// Items of comprehensions that one evaluation follows. Beyond that, pruning costs more than it saves.
constexpr int most_loop_items = 1024;

Interval truth(bool may_hold, bool may_fail) { return {may_fail ? 0.0 : 1.0, may_hold ? 1.0 : 0.0}; }
bool is_point(Interval x) { return x.low == x.high; }

Interval loosened(Interval x) {
  return rounded_outwards({x.low - std::abs(x.low) * library_error, x.high + std::abs(x.high) * library_error});
}

/// For an operation that is monotonic in each operand.
Interval corners(Interval a, Interval b, double (*operation)(double, double)) {
  const auto [low, high] = std::minmax(
      {operation(a.low, b.low), operation(a.low, b.high), operation(a.high, b.low), operation(a.high, b.high)});
  return rounded_outwards({low, high});
}

Interval product_bounds(Interval a, Interval b) {
  Interval product = corners(a, b, [](double x, double y) { return x * y; });
  if (a.divisor && b.divisor && std::max(-product.low, product.high) < exact_integer_limit)
    product.divisor = *a.divisor * *b.divisor;
  return product;
}

/// Whether some value of `x` may lie between `low` and `high`.
bool reaches(Interval x, double low, double high) {
  high = std::min(high, x.high);
  if (const auto step = static_cast<double>(x.divisor.value_or(0)); step > 0) high = std::floor(high / step) * step;
  return high >= std::max(low, x.low);
}

Interval power_bounds(Interval a, Interval b) {
  const bool whole_exponent = is_point(b) && b.low == std::floor(b.low);
  if (a.low <= 0 && (b.low < 0 || (a.low < 0 && !whole_exponent))) return {};
  const Interval ends = loosened(corners(a, b, [](double x, double y) { return std::pow(x, y); }));
  return a.contains(0) ? hull(ends, {0, 0}) : ends;
}

Interval bitwise_bounds(Operator op, Interval a, Interval b) {
  if (is_point(a) && is_point(b))
    return interval_of(arithmetic(op, static_cast<int64_t>(a.low), static_cast<int64_t>(b.low)));
  if (a.low < 0 || b.low < 0) return {};
  return rounded_outwards({0, op == Operator::bit_and ? std::min(a.high, b.high) : a.high + b.high});
}

Interval binary_bounds(Operator op, Interval a, Interval b) {
  const bool divides = op == Operator::divide || op == Operator::floor_divide || op == Operator::modulo;
  if (!a.known() || !b.known() || (divides && b.contains(0))) return {};
  if (divides && is_point(a) && is_point(b)) return interval_of(arithmetic(op, a.low, b.low));
  switch (op) {
    case Operator::add: return rounded_outwards({a.low + b.low, a.high + b.high, common_divisor(a, b)});
    case Operator::subtract: return rounded_outwards({a.low - b.high, a.high - b.low, common_divisor(a, b)});
    case Operator::multiply: return product_bounds(a, b);
    case Operator::divide: return corners(a, b, [](double x, double y) { return x / y; });
    case Operator::floor_divide: {
      const Interval quotient = loosened(binary_bounds(Operator::divide, a, b));
      return {std::floor(quotient.low), std::floor(quotient.high)};
    }
    case Operator::modulo: return a.low >= 0 && a.high < b.low ? a : hull(b, {0, 0});
    case Operator::power: return power_bounds(a, b);
    case Operator::shift_left:
    case Operator::shift_right: {
      if (b.low < 0 || b.high > std::numeric_limits<uint64_t>::digits) return {};
      const Interval factor{std::ldexp(1, static_cast<int>(b.low)), std::ldexp(1, static_cast<int>(b.high))};
      return binary_bounds(op == Operator::shift_left ? Operator::multiply : Operator::floor_divide, a,
                           rounded_outwards(factor));
    }
    default: return bitwise_bounds(op, a, b);
  }
}

Interval comparison_bounds(Operator op, Interval a, Interval b) {
  if (!a.known() || !b.known()) return truth(true, true);
  const bool overlap = reaches(a, b.low, b.high) && reaches(b, a.low, a.high);
  const bool may_differ = a.low != b.high || a.high != b.low;
  switch (op) {
    case Operator::less: return truth(a.low < b.high, a.high >= b.low);
    case Operator::less_equal: return truth(a.low <= b.high, a.high > b.low);
    case Operator::greater: return comparison_bounds(Operator::less, b, a);
    case Operator::greater_equal: return comparison_bounds(Operator::less_equal, b, a);
    case Operator::equal: return truth(overlap, may_differ);
    case Operator::not_equal: return truth(may_differ, overlap);
    default: return truth(true, true);
  }
}

Interval negation(Interval x) { return truth(x.contains(0), x.may_be_true()); }

Interval function_bounds(std::string_view name, Interval x) {
  if (name == "bool") return negation(negation(x));
  if (!x.known()) return {};
  if (name == "+" || name == "float") return x;
  if (name == "-") return {-x.high, -x.low, x.divisor};
  if (name == "abs") return {std::max({x.low, -x.high, 0.0}), std::max(-x.low, x.high)};
  if (name == "floor") return {std::floor(x.low), std::floor(x.high)};
  if (name == "ceil") return {std::ceil(x.low), std::ceil(x.high)};
  if (name == "int") return {std::trunc(x.low), std::trunc(x.high)};
  if (name == "round") return {std::nearbyint(x.low), std::nearbyint(x.high)};
  if (name == "sqrt") return rounded_outwards({std::sqrt(x.low), std::sqrt(x.high)});
  if (name == "log2") return loosened({std::log2(x.low), std::log2(x.high)});
  return {};
}

Interval reduction_bounds(std::string_view name, const Intervals& items) {
  const auto some = [&](auto test) { return std::any_of(items.begin(), items.end(), test); };
  const auto every = [&](auto test) { return std::all_of(items.begin(), items.end(), test); };
  const auto may_hold = [](Interval x) { return x.may_be_true(); };
  const auto may_fail = [](Interval x) { return x.contains(0); };
  if (name == "any") return truth(some(may_hold), every(may_fail));
  if (name == "all") return truth(every(may_hold), some(may_fail));
  if (items.empty() || !every([](Interval x) { return x.known(); })) return {};
  if (name != "sum" && name != "prod" && name != "min" && name != "max") return {};
  Interval total = items[0];
  for (const Interval x : std::span(items).subspan(1)) {
    if (name == "sum") total = binary_bounds(Operator::add, total, x);
    if (name == "prod") total = binary_bounds(Operator::multiply, total, x);
    if (name == "min") total = {std::min(total.low, x.low), std::min(total.high, x.high)};
    if (name == "max") total = {std::max(total.low, x.low), std::max(total.high, x.high)};
  }
  return total;
}

class Bounder {
 public:
  explicit Bounder(std::span<const Interval> variables) : variables_(variables) {}

  Interval run(const Node& node) {
    const auto& parts = node.children;
    switch (node.kind) {
      case Kind::constant: return interval_of(node.constant);
      case Kind::variable: return variables_[node.slot];
      case Kind::loop_variable: return loops_[node.slot];
      case Kind::binary: return binary_bounds(node.operators[0], run(parts[0]), run(parts[1]));
      case Kind::comparison: return chain(node);
      case Kind::logical_and: {
        const Interval left = run(parts[0]);
        if (!left.may_be_true()) return left;
        return left.contains(0) ? hull(left.known() ? Interval{0, 0} : left, run(parts[1])) : run(parts[1]);
      }
      case Kind::logical_or: {
        const Interval left = run(parts[0]);
        if (!left.contains(0)) return left;
        return left.may_be_true() ? hull(left, run(parts[1])) : run(parts[1]);
      }
      case Kind::logical_not: return negation(run(parts[0]));
      case Kind::conditional: {
        const Interval condition = run(parts[1]);
        if (!condition.may_be_true()) return run(parts[2]);
        return condition.contains(0) ? hull(run(parts[0]), run(parts[2])) : run(parts[0]);
      }
      case Kind::call: return call(node);
      default: return {};
    }
  }

 private:
  Intervals each(const std::vector<Node>& nodes) {
    Intervals all;
    all.reserve(nodes.size());
    for (const Node& node : nodes) all.push_back(run(node));
    return all;
  }

  /// The items of a list, where it is known how many there are.
  std::optional<Intervals> items(const Node& node) {
    if (node.kind == Kind::list) return each(node.children);
    const auto iterated = node.kind == Kind::loop ? items(node.children[0]) : std::nullopt;
    if (!iterated) return std::nullopt;
    loops_.resize(std::max(loops_.size(), node.slot + 1));
    Intervals all;
    for (const Interval item : *iterated) {
      loops_[node.slot] = item;
      const auto more = --loop_items_left_ < 0 ? std::nullopt : items(node.children[1]);
      if (!more) return std::nullopt;
      all.insert(all.end(), more->begin(), more->end());
    }
    return all;
  }

  Interval call(const Node& node) {
    const auto& parts = node.children;
    const std::string_view name = node.function->name;
    if (parts.size() == 1 && node.function->iterates) {
      const auto listed = items(parts[0]);
      return listed ? reduction_bounds(name, *listed) : Interval{};
    }
    if (parts.size() == 1) return function_bounds(name, run(parts[0]));
    if (parts.size() == 2 && name == "pow") return binary_bounds(Operator::power, run(parts[0]), run(parts[1]));
    return name == "min" || name == "max" ? reduction_bounds(name, each(parts)) : Interval{};
  }

  Interval membership(Interval item, const Node& container) {
    // Duplicates make no difference here, so a set counts as its list.
    auto matches = items(container.calls("set") ? container.children[0] : container);
    if (!matches) return truth(true, true);
    for (Interval& other : *matches) other = comparison_bounds(Operator::equal, item, other);
    return reduction_bounds("any", *matches);
  }

  Interval chain(const Node& node) {
    Interval all = truth(true, false);
    Interval left = run(node.children[0]);
    for (size_t i = 0; i < node.operators.size(); ++i) {
      const Operator op = node.operators[i];
      const bool in_list = op == Operator::in || op == Operator::not_in;
      const Interval right = in_list ? Interval{} : run(node.children[i + 1]);
      Interval link = in_list ? membership(left, node.children[i + 1]) : comparison_bounds(op, left, right);
      if (op == Operator::not_in) link = negation(link);
      all = {std::min(all.low, link.low), std::min(all.high, link.high)};
      left = right;
    }
    return all;
  }

  std::span<const Interval> variables_;
  Intervals loops_;
  int loop_items_left_ = most_loop_items;
};

}  // namespace
}  // namespace python

Interval Expression::bounds(std::span<const Interval> variables) const {
  return python::Bounder(variables).run(*root_);
}

}  // namespace hnstune
