#include "db/standalone/rule.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <set>

#include "core/expression_tree.hpp"
#include "core/text.hpp"

namespace hnstune::standalone {
namespace {

using python::Kind;
using python::Node;
using python::Operator;
using Term = RuleTranslator::Term;
using Types = RuleTranslator::Types;
using Terms = std::vector<Term>;

constexpr Types a_number = 1, a_text = 2, a_list = 4, anything = 7;
constexpr int bits_of_a_level = 3;
/// Some operands are written twice, so a short rule can have a long translation.
constexpr size_t longest_term = 1 << 20;

Types list_of(Types items) { return a_list | items << bits_of_a_level; }
Types items_of(Types list) { return list >> bits_of_a_level; }

Term form(std::string_view op, const Terms& operands, Types types = a_number) {
  std::string text = fmt::format("({}", op);
  for (const Term& operand : operands) text += " " + operand.text;
  if (text.size() > longest_term) throw Untranslatable("so many values");
  return {text + ")", types};
}

Term list_form(const Terms& items) {
  Types types = 0;
  for (const Term& item : items) types |= item.types;
  return form("list", items, list_of(types));
}

Term literal(const Value& value) {
  if (const auto* words = std::get_if<std::string>(&value)) {
    if (words->find('\0') != std::string::npos) throw Untranslatable("a text with a zero byte");
    return {fmt::format("'{}:{}", words->size(), *words), a_text};
  }
  if (const auto* real = std::get_if<double>(&value))
    return {fmt::format("#{:x}", std::bit_cast<uint64_t>(*real)), a_number};
  if (!std::holds_alternative<List>(value)) return {std::to_string(as_integer(value)), a_number};
  const std::vector<Value>& values = *std::get<List>(value);
  if (python::container_of(std::get<List>(value)) == python::Container::range && values.size() > 2) {
    const int64_t step = as_integer(values[1]) - as_integer(values[0]);
    const Value stop = python::arithmetic(Operator::add, values.back(), step > 0 ? 1 : -1);
    return form("range", {literal(values[0]), literal(stop), literal(step)}, list_of(a_number));
  }
  Terms items(values.size());
  std::transform(values.begin(), values.end(), items.begin(), literal);
  return list_form(items);
}

Term only(Types allowed, Term term, std::string_view user) {
  const Types others = term.types & anything & ~allowed;
  if (others == 0) return term;
  throw Untranslatable(fmt::format("{} of a {}", user,
                                   (others & a_text) != 0   ? "text"
                                   : (others & a_list) != 0 ? "list"
                                                            : "number"));
}

Term whole(const Term& term) { return form("whole", {only(a_number, term, "a position")}); }

Term comparison(Operator op, const Term& a, const Term& b) {
  const auto ordered = [](std::string_view name, const Term& low, const Term& high) {
    return form(name, {only(a_number, low, "the order"), only(a_number, high, "the order")});
  };
  const auto plain = [](const Term& term) { return only(a_number | a_text, term, "a comparison"); };
  switch (op) {
    case Operator::less: return ordered("<", a, b);
    case Operator::less_equal: return ordered("<=", a, b);
    case Operator::greater: return ordered("<", b, a);
    case Operator::greater_equal: return ordered("<=", b, a);
    case Operator::equal: return form("==", {plain(a), plain(b)});
    case Operator::not_equal: return form("not", {comparison(Operator::equal, a, b)});
    case Operator::in: return form("has", {only(a_list, b, "a search"), plain(a)});
    case Operator::not_in: return form("not", {comparison(Operator::in, a, b)});
    default: throw Untranslatable("'is'");
  }
}

Term binary(Operator op, const Term& a, const Term& b) {
  constexpr std::array signs{"+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "|", "^"};
  const std::string sign = signs.at(static_cast<size_t>(op));
  const Types allowed = op == Operator::add ? a_number | a_list : a_number;
  return form(sign, {only(allowed, a, sign), only(allowed, b, sign)}, a.types | b.types);
}

Term chained(const std::string& op, const Terms& operands) {
  Term total = operands[0];
  for (size_t i = 1; i < operands.size(); ++i) total = form(op, {total, operands[i]});
  return total;
}

/// A function that takes a list.
Term call_on_list(const std::string& name, const Terms& x) {
  const Term list = only(a_list, x[0], name);
  if (name == "list" || name == "tuple") return x[0];
  if (name == "len") return form("len", {list});
  if (name == "any" || name == "all") return form("fold " + name, {literal(name == "all"), list});
  only(a_number, {"", items_of(list.types)}, name);
  if (name == "sum") return form("fold +", {x.size() > 1 ? only(a_number, x[1], name) : literal(0), list});
  if (name == "prod") return form("fold *", {literal(1), list});
  return form("fold " + name, {form("at", {list, literal(0)}), list});
}

Term call_on_numbers(const std::string& name, Terms x) {
  static const std::set<std::string> built_in{"abs",  "ceil",  "exp",  "float", "floor", "log",
                                              "log2", "log10", "sqrt", "round", "trunc"};
  for (const Term& operand : x) only(a_number, operand, name);
  const auto real = [](const Term& term) { return form("float", {term}); };
  if (x.size() == 1 && built_in.contains(name)) return form(name, x);
  if (name == "-") return form("*", {literal(-1), x[0]});
  if (name == "+") return x[0];
  if (name == "int") return form("trunc", x);
  if (name == "fabs") return form("abs", {real(x[0])});
  if (name == "fmod") return form("fmod", {real(x[0]), x[1]});
  if (name == "log") return form("/", {form("log", {x[0]}), form("log", {x[1]})});
  if (name == "math.pow") return form("**", {real(x[0]), x[1]});
  if (name == "pow" && x.size() == 2) return form("**", x);
  if (name == "divmod") return list_form({form("//", x), form("%", x)});
  if (name == "min" || name == "max") return chained(name, x);
  std::transform(x.begin(), x.end(), x.begin(), whole);
  if (name == "isqrt") return form(name, x);
  if (name == "gcd" || name == "lcm") {
    x.push_back(literal(name == "lcm"));
    return chained(name, x);
  }
  if (name != "range")
    throw Untranslatable(name + (name == "pow" || name == "round" ? " with that many arguments" : ""));
  if (x.size() == 1) x.insert(x.begin(), literal(0));
  if (x.size() == 2) x.push_back(literal(1));
  return form(name, x, list_of(a_number));
}

Term call(const std::string& name, const Terms& x) {
  static const std::set<std::string> of_lists{"all", "any", "len", "list", "prod", "sum", "tuple"};
  if (name == "bool") return form("not", {form("not", x)});
  if (name == "set" || name == "sorted") throw Untranslatable(name);
  const bool is_extreme = (name == "min" || name == "max") && x.size() == 1 && (x[0].types & a_list) != 0;
  return is_extreme || of_lists.contains(name) ? call_on_list(name, x) : call_on_numbers(name, x);
}

/// Goes through the tree of one rule.
struct TreeWalk {
  const Config& config;
  const std::map<std::string, Types>& varying;
  std::map<size_t, Types> loop_variables;

  Term term(const Node& node) {
    const std::vector<Node>& parts = node.children;
    switch (node.kind) {
      case Kind::constant: return literal(node.constant);
      case Kind::variable:
        if (varying.contains(node.name)) return {node.name, varying.at(node.name)};
        return config.contains(node.name) ? literal(config.at(node.name)) : Term{node.name};
      case Kind::loop_variable: return {node.name, loop_variables.at(node.slot)};
      case Kind::binary: return binary(node.operators[0], term(parts[0]), term(parts[1]));
      case Kind::comparison: return chain(node);
      case Kind::logical_and:
      case Kind::logical_or: return either(node);
      case Kind::logical_not: return form("not", terms(parts));
      case Kind::conditional: return conditional(node);
      case Kind::list: return list_form(terms(parts));
      case Kind::loop: return comprehension(node);
      case Kind::index:
      case Kind::slice: return subscript(node);
      case Kind::call: break;
    }
    return call(std::string(node.function->name), terms(parts));
  }

  Terms terms(const std::vector<Node>& nodes) {
    Terms all(nodes.size());
    std::transform(nodes.begin(), nodes.end(), all.begin(), [&](const Node& node) { return term(node); });
    return all;
  }

  /// Whether it is true, if the configuration alone decides that.
  [[nodiscard]] std::optional<bool> decided(const Node& node) const {
    if (node.kind == Kind::constant) return is_true(node.constant);
    if (node.kind == Kind::variable && config.contains(node.name)) return is_true(config.at(node.name));
    return std::nullopt;
  }

  Term either(const Node& node) {
    const bool is_or = node.kind == Kind::logical_or;
    if (const auto left = decided(node.children[0])) return term(node.children[*left == is_or ? 0 : 1]);
    const Terms both = terms(node.children);
    return form(is_or ? "or" : "and", both, both[0].types | both[1].types);
  }

  Term conditional(const Node& node) {
    if (const auto test = decided(node.children[1])) return term(node.children[*test ? 0 : 2]);
    const Terms x = terms(node.children);
    return form("if", {x[1], x[0], x[2]}, x[0].types | x[2].types);
  }

  Term chain(const Node& node) {
    const Terms x = terms(node.children);
    Terms links(node.operators.size());
    for (size_t i = 0; i < links.size(); ++i) links[i] = comparison(node.operators[i], x[i], x[i + 1]);
    return chained("and", links);
  }

  Term comprehension(const Node& node) {
    const Term items = only(a_list, term(node.children[0]), "a loop over the parts");
    loop_variables[node.slot] = items_of(items.types);
    const Term body = term(node.children[1]);
    return form("for " + node.name, {items, body}, body.types);
  }

  Term subscript(const Node& node) {
    const Terms x = terms(node.children);
    Terms operands{only(a_list, x[0], "a part")};
    if (node.kind == Kind::index) return form("at", {x[0], whole(x[1])}, items_of(x[0].types));
    for (size_t i = 0, next = 1; i < node.given.size(); ++i)
      operands.push_back(node.given[i] ? whole(x[next++]) : i == 2 ? literal(1) : list_form({}));
    return form("slice", operands, x[0].types);
  }
};

/// A variable, and the rule that gives its value or the list of its values.
struct Assignment {
  std::string name;
  Rule rule;
  bool each = false;
};

void add_assignments(const std::vector<Step>& steps, std::vector<Assignment>& all) {
  for (const Step& step : steps) {
    if (step.kind == Step::Kind::set || step.kind == Step::Kind::each)
      all.push_back({step.name, step.value, step.kind == Step::Kind::each});
    add_assignments(step.steps, all);
  }
}

}  // namespace

RuleTranslator::RuleTranslator(const Plan& plan, const std::vector<std::string>& sizes) : config_(plan.config) {
  for (const std::string& name : sizes) {
    varying_[name] = a_number;
    config_.erase(name);
  }
  std::vector<Assignment> assignments;
  assignments.reserve(plan.variables.size());
  for (const auto& [name, rule] : plan.variables) assignments.push_back({name, rule});
  add_assignments(plan.steps, assignments);
  for (const Assignment& assignment : assignments) {
    if (config_.contains(assignment.name))
      throw Untranslatable(fmt::format("a step changes the parameter {}", excerpt(assignment.name)));
    varying_.emplace(assignment.name, 0);
  }
  // A variable's types only grow, so this ends.
  for (std::map<std::string, Types> before; before != varying_;) {
    before = varying_;
    for (const auto& [name, rule, each] : assignments) {
      const Types types = translate(rule).types;
      varying_[name] |= each ? items_of(types) : types;
    }
  }
}

RuleTranslator::Term RuleTranslator::translate(const Rule& rule) const {
  if (const auto number = parse_number<int64_t>(rule)) return literal(*number);
  try {
    const Expression expression(rule);
    std::vector<Value> values;
    std::vector<size_t> unknown;
    for (const std::string& name : expression.names()) {
      if (!config_.contains(name)) unknown.push_back(values.size());
      values.push_back(config_.contains(name) ? config_.at(name) : Value());
    }
    return TreeWalk{config_, varying_}.term(expression.folded(values, {}, unknown).root());
  } catch (const Untranslatable& lack) {
    throw Untranslatable(fmt::format("the rule {} uses {}", excerpt(rule), lack.what()));
  } catch (const Error& error) {
    throw Untranslatable(fmt::format("in the rule {}, {}", excerpt(rule), error.what()));
  }
}

}  // namespace hnstune::standalone
