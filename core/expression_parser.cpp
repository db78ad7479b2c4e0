// Recursive descent over Python's expression grammar.
#include <cctype>

#include "core/error.hpp"
#include "core/expression_tree.hpp"
#include "core/text.hpp"

namespace hnstune {
namespace {

using Node = Expression::Node;
using Kind = Node::Kind;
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
                            {"in", Operator::in},         {"not", Operator::not_in}};

const std::map<std::string, Function> functions{
    {"range", Function::range}, {"list", Function::list},   {"min", Function::min},     {"max", Function::max},
    {"sum", Function::sum},     {"len", Function::len},     {"any", Function::any},     {"all", Function::all},
    {"abs", Function::abs},     {"int", Function::integer}, {"float", Function::real},  {"bool", Function::boolean},
    {"round", Function::round}, {"pow", Function::pow},     {"floor", Function::floor}, {"ceil", Function::ceil},
    {"sqrt", Function::sqrt},   {"log2", Function::log2},   {"exp", Function::exp},     {"sin", Function::sin},
    {"cos", Function::cos}};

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

  [[noreturn]] void expected(std::string_view what) const {
    refuse("expected {} {}", what, rest_.empty() ? "at the end" : "at " + excerpt(rest_));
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
    if (accept("-")) return combine(Operator::subtract, constant(0), operand());
    if (accept("+")) return combine(Operator::add, constant(0), operand());
    if (accept("~")) return combine(Operator::bit_xor, constant(-1), operand());
    Node node = atom();
    while (accept("[")) {
      node = make(Kind::index, std::move(node), conditional());
      require("]");
    }
    if (accept("**")) return combine(Operator::power, std::move(node), operand());
    return node;
  }

  Node atom() {
    const char first = peek();
    if (std::isdigit(static_cast<unsigned char>(first)) || first == '.') return literal_number();
    if (first == '"' || first == '\'') {
      const size_t end = rest_.find(first, 1);
      if (end == std::string_view::npos) expected("a closing quote");
      Node node = constant(std::string(rest_.substr(1, end - 1)));
      rest_.remove_prefix(end + 1);
      return node;
    }
    if (accept("[")) return sequence("]").first;
    if (accept("(")) {
      auto [node, bare] = sequence(")");
      return bare ? std::move(node.children[0]) : std::move(node);
    }
    if (accept("True") || accept("true")) return constant(true);
    if (accept("False") || accept("false")) return constant(false);
    std::string word = identifier();
    if (word == "math" && accept(".")) word = identifier();
    if (accept("(")) return call(word);
    Node node = make(Kind::variable);
    node.name = word;
    return node;
  }

  Node call(const std::string& word) {
    if (!functions.contains(word)) refuse("the function {} is not supported", excerpt(word));
    Node node = sequence(")").first;
    if (node.kind == Kind::loop) node = make(Kind::list, std::move(node));
    node.kind = Kind::call;
    node.function = functions.at(word);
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

  Node literal_number() {
    const char* end = rest_.data() + rest_.size();
    int64_t whole = 0;
    double real = 0;
    const bool hex = rest_.starts_with("0x");
    const auto as_whole = std::from_chars(rest_.data() + (hex ? 2 : 0), end, whole, hex ? 16 : 10);
    const auto as_float = std::from_chars(rest_.data(), end, real);
    const bool is_float = !hex && as_float.ptr > as_whole.ptr;
    const auto [stop, error] = is_float ? as_float : as_whole;
    if (error != std::errc{}) expected("a number within 64 bits");
    rest_.remove_prefix(stop - rest_.data());
    return constant(is_float ? Value(real) : Value(whole));
  }

  /// A list or a comprehension up to `close`, and whether it is one item with no comma.
  std::pair<Node, bool> sequence(std::string_view close) {
    Node node = make(Kind::list);
    while (!accept(close)) {
      append(node, conditional());
      const bool only = node.children.size() == 1;
      if (only && accept("for")) {
        node = loop(std::move(node));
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

}  // namespace hnstune
