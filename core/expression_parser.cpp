// Recursive descent over Python's expression grammar.
#include <algorithm>
#include <cctype>
#include <limits>
#include <map>
#include <numbers>
#include <optional>

#include "core/error.hpp"
#include "core/expression_tree.hpp"
#include "core/text.hpp"

namespace hnstune::python {
namespace {

using Spellings = std::vector<std::pair<std::string_view, Operator>>;

/// From the loosest to the tightest; within a level, a spelling stands before its own prefixes.
const std::vector<Spellings> binary_levels{
    {{"|", Operator::bit_or}},
    {{"^", Operator::bit_xor}},
    {{"&", Operator::bit_and}},
    {{"<<", Operator::shift_left}, {">>", Operator::shift_right}},
    {{"+", Operator::add}, {"-", Operator::subtract}},
    {{"//", Operator::floor_divide}, {"/", Operator::divide}, {"*", Operator::multiply}, {"%", Operator::modulo}}};

const Spellings comparisons{{"<=", Operator::less_equal}, {">=", Operator::greater_equal}, {"==", Operator::equal},
                            {"!=", Operator::not_equal},  {"<", Operator::less},           {">", Operator::greater},
                            {"in", Operator::in},         {"not", Operator::not_in},       {"is", Operator::is}};

const std::map<std::string, Value> named_constants{{"True", true},
                                                   {"true", true},
                                                   {"False", false},
                                                   {"false", false},
                                                   {"math.pi", std::numbers::pi},
                                                   {"math.e", std::numbers::e},
                                                   {"math.inf", std::numeric_limits<double>::infinity()}};

class Parser {
 public:
  explicit Parser(std::string_view source) : rest_(source) {}

  Node whole() {
    Node node = conditional();
    if (peek() != 0 || !rest_.empty()) expected("an operator");
    return node;
  }

 private:
  static bool in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_'; }

  static void append(Node& parent, Node child) {
    parent.height = std::max(parent.height, child.height + 1);
    if (parent.height > Expression::max_depth) refuse("the expression nests deeper than {}", Expression::max_depth);
    parent.children.push_back(std::move(child));
  }

  template <class... Nodes>
  static Node make(Kind kind, Nodes... children) {
    Node node;
    node.kind = kind;
    (append(node, std::move(children)), ...);
    return node;
  }

  static Node constant(Value value) {
    Node node;
    node.constant = std::move(value);
    return node;
  }

  static Node combine(Operator op, Node left, Node right) {
    Node node = make(Kind::binary, std::move(left), std::move(right));
    node.operators = {op};
    return node;
  }

  static Node call_of(const std::string& name, Node arguments) {
    arguments.kind = Kind::call;
    arguments.function = &find_function(name, arguments.children.size());
    return arguments;
  }

  [[noreturn]] void expected(std::string_view what) const {
    const bool like_c = rest_.starts_with('&') || rest_.starts_with('|') || rest_.starts_with('!');
    refuse("expected {} {}{}", what, rest_.empty() ? "at the end" : "at " + excerpt(rest_),
           like_c ? " (write and, or, not for &&, ||, !)" : "");
  }

  char peek() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    return rest_.empty() ? '\0' : rest_[0];
  }

  bool accept(std::string_view token) {
    peek();
    if (!rest_.starts_with(token)) return false;
    if (in_word(token[0]) && rest_.size() > token.size() && in_word(rest_[token.size()])) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void require(std::string_view token) {
    if (!accept(token)) expected(excerpt(token));
  }

  std::optional<Operator> accept_any(const Spellings& spellings) {
    for (const auto& [token, op] : spellings) {
      if (accept(token)) return op;
    }
    return std::nullopt;
  }

  /// Every cycle of the grammar passes through here, which bounds the stack.
  template <class Rule>
  Node nested(Rule rule) {
    if (++depth_ > Expression::max_depth / 4) refuse("the expression nests deeper than {}", Expression::max_depth / 4);
    Node node = rule();
    --depth_;
    return node;
  }

  Node conditional() {
    return nested([&] {
      Node value = disjunction();
      if (!accept("if")) return value;
      Node condition = disjunction();
      require("else");
      return make(Kind::conditional, std::move(value), std::move(condition), conditional());
    });
  }

  Node disjunction() {
    Node node = conjunction();
    while (accept("or")) node = make(Kind::logical_or, std::move(node), conjunction());
    return node;
  }

  Node conjunction() {
    Node node = negation();
    while (accept("and")) node = make(Kind::logical_and, std::move(node), negation());
    return node;
  }

  Node negation() {
    if (accept("not")) return make(Kind::logical_not, nested([&] { return negation(); }));
    Node first = binary(0);
    auto op = accept_any(comparisons);
    if (!op) return first;
    Node chain = make(Kind::comparison, std::move(first));
    for (; op; op = accept_any(comparisons)) {
      if (op == Operator::not_in) require("in");
      if (op == Operator::is && accept("not")) op = Operator::is_not;
      chain.operators.push_back(*op);
      append(chain, binary(0));
    }
    return chain;
  }

  Node binary(size_t level) {
    if (level == binary_levels.size()) return unary();
    Node node = binary(level + 1);
    while (const auto op = accept_any(binary_levels[level])) node = combine(*op, std::move(node), binary(level + 1));
    return node;
  }

  Node unary() {
    const auto operand = [&] { return nested([&] { return unary(); }); };
    if (accept("-")) return call_of("-", make(Kind::list, operand()));
    if (accept("+")) return call_of("+", make(Kind::list, operand()));
    if (accept("~")) return combine(Operator::bit_xor, constant(-1), operand());
    Node node = atom();
    while (accept("[")) node = subscript(std::move(node));
    if (accept("**")) return combine(Operator::power, std::move(node), operand());
    return node;
  }

  Node subscript(Node sequence) {
    Node node = make(Kind::index, std::move(sequence));
    for (size_t part = 0; part < 3; ++part) {
      node.given[part] = peek() != ':' && (part == 0 || peek() != ']');
      if (node.given[part]) append(node, conditional());
      if (part == 2 || !accept(":")) break;
      node.kind = Kind::slice;
    }
    require("]");
    return node;
  }

  Node atom() {
    const char first = peek();
    if (std::isdigit(static_cast<unsigned char>(first)) || first == '.') return literal_number();
    if (first == '"' || first == '\'') return literal_string();
    if (accept("[")) return sequence("]", Container::list).first;
    if (accept("{")) {
      if (peek() == '}') expected("the first item of a set");
      return call_of("set", make(Kind::list, sequence("}", Container::list).first));
    }
    if (accept("(")) {
      auto [node, bare] = sequence(")", Container::tuple);
      return bare ? std::move(node.children[0]) : std::move(node);
    }
    std::string word = identifier();
    if (word == "math" && accept(".")) word += "." + identifier();
    if (named_constants.contains(word)) return constant(named_constants.at(word));
    if (accept("(")) {
      Node arguments = sequence(")", Container::tuple).first;
      return call_of(word,
                     arguments.kind == Kind::loop ? make(Kind::list, std::move(arguments)) : std::move(arguments));
    }
    Node node = make(Kind::variable);
    node.name = word;
    return node;
  }

  std::string identifier() {
    peek();
    size_t length = 0;
    while (length < rest_.size() && in_word(rest_[length])) ++length;
    std::string word(rest_.substr(0, length));
    if (!is_identifier(word)) expected("a number, a name or a bracket");
    rest_.remove_prefix(length);
    return word;
  }

  Node literal_string() {
    const size_t end = rest_.find(rest_[0], 1);
    if (end == std::string_view::npos) expected("a closing quote");
    const std::string words(rest_.substr(1, end - 1));
    if (words.find('\\') != std::string::npos) expected("a string without backslashes");
    rest_.remove_prefix(end + 1);
    return constant(words);
  }

  Node literal_number() {
    const std::optional<Value> number = take_number(rest_);
    if (!number) expected("a number within 64 bits, with no leading zero");
    return constant(*number);
  }

  /// Items or a comprehension up to `close`, and whether it is one item with no comma.
  std::pair<Node, bool> sequence(std::string_view close, Container container) {
    Node node = make(Kind::list);
    node.container = container;
    while (!accept(close)) {
      append(node, conditional());
      if (peek() == '=') refuse("arguments by keyword are not supported; give them in order");
      const bool only = node.children.size() == 1;
      if (only && accept("for")) {
        node = loop(std::move(node));
        node.lazy = container == Container::tuple;
      } else if (accept(",")) {
        continue;
      }
      require(close);
      const bool bare = only && node.kind == Kind::list;
      return {std::move(node), bare};
    }
    return {std::move(node), false};
  }

  Node loop(Node element) {
    const std::string variable = identifier();
    require("in");
    Node iterable = disjunction();
    Node node = make(Kind::loop, std::move(iterable), clauses(std::move(element)));
    node.name = variable;
    return node;
  }

  Node clauses(Node element) {
    return nested([&] {
      if (accept("for")) return loop(std::move(element));
      if (!accept("if")) return std::move(element);
      Node condition = disjunction();
      return make(Kind::conditional, clauses(std::move(element)), std::move(condition), make(Kind::list));
    });
  }

  std::string_view rest_;
  int depth_ = 0;
};

}  // namespace

Node parse_expression(const std::string& source) {
  if (source.size() > Expression::max_length) refuse("the expression is longer than {} bytes", Expression::max_length);
  return Parser(source).whole();
}

}  // namespace hnstune::python
