// The functions that an expression may call: Python's built-in ones and those of its math module.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/expression_operations.hpp"
#include "core/text.hpp"

namespace hnstune::python {
namespace {

constexpr size_t any_number = std::numeric_limits<size_t>::max();

bool is_float(const Value& value) { return std::holds_alternative<double>(value); }

Value finite(double result) {
  if (!std::isfinite(result)) refuse("a function's result is no finite real number");
  return result;
}

Value absolute(const Value& x) {
  return is_float(x) ? Value(std::abs(as_real(x))) : arithmetic(Operator::multiply, as_real(x) < 0 ? -1 : 1, x);
}

/// An integer stays as it is, since a float may not hold it.
Value whole(const Value& x, double rounded) { return as_integer(is_float(x) ? Value(rounded) : x); }

/// int('12') and float('1.5')
Value number_in(const Value& value) {
  const auto* words = std::get_if<std::string>(&value);
  if (words == nullptr) return value;
  std::string_view text = trim(*words);
  const int sign = text.starts_with('-') ? -1 : 1;
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  if (lower(text) == "inf" || lower(text) == "infinity") return sign * std::numeric_limits<double>::infinity();
  const bool decimal = text.find_first_not_of("0123456789_.eE+-") == std::string_view::npos;
  const std::optional<Value> number = take_number(text);
  if (!decimal || !number || !text.empty()) refuse("{} is not a decimal number", excerpt(*words));
  return arithmetic(Operator::multiply, sign, *number);
}

Value to_int(const Values& a, Steps& /*steps*/) {
  const Value x = number_in(a[0]);
  if (is_float(x) && !is_float(a[0])) refuse("{} is not an integer", excerpt(to_string(a[0])));
  return whole(x, std::trunc(as_real(x)));
}

Value to_str(const Values& a, Steps& /*steps*/) {
  if (std::holds_alternative<List>(a[0])) refuse("str takes a number or a string");
  if (std::holds_alternative<bool>(a[0])) return is_true(a[0]) ? "True" : "False";
  return to_string(a[0]);
}

Value rounded(const Values& a, Steps& /*steps*/) {
  return a.size() > 1 ? round_to_digits(a[0], as_integer(a[1])) : whole(a[0], std::nearbyint(as_real(a[0])));
}

Value power(const Values& a, Steps& /*steps*/) {
  if (a.size() == 2) return arithmetic(Operator::power, a[0], a[1]);
  const int64_t modulus = as_integer(a[2]);
  if (modulus == 0 || as_integer(a[1]) < 0)
    refuse("pow with a modulus needs one other than 0, and no negative exponent");
  __int128_t result = 1;
  __int128_t square = as_integer(a[0]);
  for (int64_t bits = as_integer(a[1]); bits > 0; bits /= 2, square = square * square % modulus) {
    if (bits % 2 == 1) result = result * square % modulus;
  }
  return arithmetic(Operator::modulo, static_cast<int64_t>(result), modulus);
}

Value divmod(const Values& a, Steps& /*steps*/) {
  return make_container(Container::tuple,
                        {arithmetic(Operator::floor_divide, a[0], a[1]), arithmetic(Operator::modulo, a[0], a[1])});
}

Value logarithm(const Values& a, Steps& /*steps*/) {
  const auto natural = [](const Value& x) { return finite(std::log(as_real(x))); };
  return a.size() > 1 ? arithmetic(Operator::divide, natural(a[0]), natural(a[1])) : natural(a[0]);
}

Value isqrt(const Values& a, Steps& /*steps*/) {
  auto root = static_cast<__int128_t>(as_real(finite(std::sqrt(as_real(a[0]))))) + 1;
  while (root * root > as_integer(a[0])) --root;
  return static_cast<int64_t>(root);
}

Value gcd(const Values& a, Steps& /*steps*/) {
  int64_t divisor = 0;
  for (const Value& x : a) divisor = std::gcd(divisor, as_integer(absolute(x)));
  return divisor;
}

Value lcm(const Values& a, Steps& steps) {
  Value multiple = 1;
  for (const Value& x : a) {
    const int64_t shared = std::max<int64_t>(1, as_integer(gcd({multiple, x}, steps)));
    multiple = arithmetic(Operator::multiply, multiple, as_integer(absolute(x)) / shared);
  }
  return multiple;
}

Value range(const Values& a, Steps& steps) {
  const Progression numbers = range_of(a);
  steps.spend(numbers.size);
  return make_container(Container::range, ValueList(numbers));
}

Values copies(const List& items, Steps& steps) {
  for (const Value& item : *items) steps.copy(item);
  return *items;
}

template <Container Made>
Value convert(const Values& a, Steps& steps) {
  return make_container(Made, copies(ordered_members(a[0], steps), steps));
}

Value to_set(const Values& a, Steps& steps) {
  Values distinct;
  for (const Value& item : copies(members(a[0], steps), steps)) {
    const auto same = [&](const Value& other) { return compare(Operator::equal, item, other, steps); };
    if (std::none_of(distinct.begin(), distinct.end(), same)) distinct.push_back(item);
  }
  return make_container(Container::set, std::move(distinct));
}

Value sorted(const Values& a, Steps& steps) {
  Values items = copies(members(a[0], steps), steps);
  std::stable_sort(items.begin(), items.end(),
                   [&](const Value& x, const Value& y) { return compare(Operator::less, x, y, steps); });
  return make_list(std::move(items));
}

/// A lone number stands for a list of itself, as a parameter with one value does.
template <Operator Beats>
Value extreme(const Values& a, Steps& steps) {
  const bool iterable = std::holds_alternative<List>(a[0]) || std::holds_alternative<std::string>(a[0]);
  const List list = a.size() == 1 && iterable ? members(a[0], steps) : nullptr;
  const Values& items = list ? *list : a;
  if (items.empty()) refuse("min and max need at least one value");
  return *std::min_element(items.begin(), items.end(),
                           [&](const Value& x, const Value& y) { return compare(Beats, x, y, steps); });
}

template <Operator Op, int Start>
Value fold(const Values& a, Steps& steps) {
  Value total = a.size() > 1 ? a[1] : Start;
  for (const Value& item : copies(ordered_members(a[0], steps), steps)) total = operate(Op, total, item, steps);
  return total;
}

/// `any` ends at a true item, and `all` at a false one.
template <bool Decisive>
Value quantify(const Values& a, Steps& steps) {
  const List items = members(a[0], steps);
  const auto decides = [&](const Value& item) { return is_true(steps.copy(item)) == Decisive; };
  return std::any_of(items->begin(), items->end(), decides) == Decisive;
}

/// A name without "math." also answers to that prefix.
const std::vector<Function> functions{
    {"-", 1, 1, [](const Values& a, Steps&) { return arithmetic(Operator::multiply, -1, a[0]); }},
    {"+", 1, 1, [](const Values& a, Steps&) { return arithmetic(Operator::multiply, 1, a[0]); }},
    {"abs", 1, 1, [](const Values& a, Steps&) { return absolute(a[0]); }},
    {"all", 1, 1, quantify<false>, true},
    {"any", 1, 1, quantify<true>, true},
    {"bool", 1, 1, [](const Values& a, Steps&) { return Value(is_true(a[0])); }},
    {"ceil", 1, 1, [](const Values& a, Steps&) { return whole(a[0], std::ceil(as_real(a[0]))); }},
    {"cos", 1, 1, [](const Values& a, Steps&) { return finite(std::cos(as_real(a[0]))); }},
    {"divmod", 2, 2, divmod},
    {"exp", 1, 1, [](const Values& a, Steps&) { return finite(std::exp(as_real(a[0]))); }},
    {"fabs", 1, 1, [](const Values& a, Steps&) { return absolute(as_real(a[0])); }},
    {"float", 1, 1, [](const Values& a, Steps&) { return Value(as_real(number_in(a[0]))); }},
    {"floor", 1, 1, [](const Values& a, Steps&) { return whole(a[0], std::floor(as_real(a[0]))); }},
    {"fmod", 2, 2, [](const Values& a, Steps&) { return finite(std::fmod(as_real(a[0]), as_real(a[1]))); }},
    {"gcd", 0, any_number, gcd},
    {"int", 1, 1, to_int},
    {"isqrt", 1, 1, isqrt},
    {"lcm", 0, any_number, lcm},
    {"len", 1, 1, [](const Values& a, Steps& steps) { return Value(int64_t{std::ssize(*members(a[0], steps))}); }},
    {"list", 1, 1, convert<Container::list>, true},
    {"log", 1, 2, logarithm},
    {"log10", 1, 1, [](const Values& a, Steps&) { return finite(std::log10(as_real(a[0]))); }},
    {"log2", 1, 1, [](const Values& a, Steps&) { return finite(std::log2(as_real(a[0]))); }},
    {"math.pow", 2, 2, [](const Values& a, Steps&) { return arithmetic(Operator::power, as_real(a[0]), a[1]); }},
    {"max", 1, any_number, extreme<Operator::greater>, true},
    {"min", 1, any_number, extreme<Operator::less>, true},
    {"pow", 2, 3, power},
    {"prod", 1, 1, fold<Operator::multiply, 1>, true},
    {"random", 0, 0, [](const Values&, Steps&) -> Value { refuse("only a Generator can call random()"); }},
    {"range", 1, 3, range},
    {"round", 1, 2, rounded},
    {"set", 1, 1, to_set, true},
    {"sin", 1, 1, [](const Values& a, Steps&) { return finite(std::sin(as_real(a[0]))); }},
    {"sorted", 1, 1, sorted, true},
    {"sqrt", 1, 1, [](const Values& a, Steps&) { return finite(std::sqrt(as_real(a[0]))); }},
    {"str", 1, 1, to_str},
    {"sum", 1, 2, fold<Operator::add, 0>, true},
    {"tan", 1, 1, [](const Values& a, Steps&) { return finite(std::tan(as_real(a[0]))); }},
    {"trunc", 1, 1, [](const Values& a, Steps&) { return whole(a[0], std::trunc(as_real(a[0]))); }},
    {"tuple", 1, 1, convert<Container::tuple>, true}};

}  // namespace

const Function& find_function(std::string_view name, size_t arguments) {
  for (const std::string_view wanted : {name, name.substr(name.find('.') + 1)}) {
    for (const Function& function : functions) {
      if (function.name != wanted) continue;
      if (arguments < function.fewest || arguments > function.most)
        refuse("{} does not take {} arguments", name, arguments);
      return function;
    }
  }
  refuse("the function {} is not supported", excerpt(name));
}

Progression range_of(const Values& arguments) {
  const int64_t first = arguments.size() > 1 ? as_integer(arguments[0]) : 0;
  const __int128_t stop = as_integer(arguments[arguments.size() > 1 ? 1 : 0]);
  const int64_t step = arguments.size() > 2 ? as_integer(arguments[2]) : 1;
  if (step == 0) refuse("the step of a range or a slice is zero");
  const __int128_t size = (stop - first + step + (step > 0 ? -1 : 1)) / step;
  return {first, step, size > 0 ? static_cast<size_t>(size) : 0};
}

}  // namespace hnstune::python
