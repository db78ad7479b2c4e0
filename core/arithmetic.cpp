// Python's arithmetic on 64-bit integers and doubles: true and floor division, and errors in place of wrapping.
#include <cmath>

#include "core/error.hpp"
#include "core/expression_tree.hpp"
#include "core/text.hpp"

namespace hnstune {
namespace {

int64_t narrow(__int128_t wide) {
  if (wide != static_cast<int64_t>(wide)) refuse("an integer grows beyond 64 bits");
  return static_cast<int64_t>(wide);
}

Value real_arithmetic(Operator op, double a, double b) {
  switch (op) {
    case Operator::add: return a + b;
    case Operator::subtract: return a - b;
    case Operator::multiply: return a * b;
    case Operator::divide: return a / b;
    case Operator::floor_divide:
    case Operator::modulo: {
      double rest = std::fmod(a, b);
      if (rest != 0 && (rest < 0) != (b < 0)) rest += b;
      return op == Operator::modulo ? rest : std::round((a - rest) / b);
    }
    case Operator::power:
      if (!std::isfinite(std::pow(a, b))) refuse("{} ** {} is no finite real number", a, b);
      return std::pow(a, b);
    default: refuse("a bitwise operator needs integers");
  }
}

Value integer_arithmetic(Operator op, int64_t a, int64_t b) {
  const __int128_t wide = a;
  switch (op) {
    case Operator::add: return narrow(wide + b);
    case Operator::subtract: return narrow(wide - b);
    case Operator::multiply: return narrow(wide * b);
    case Operator::floor_divide:
    case Operator::modulo: {
      int64_t rest = b == -1 ? 0 : a % b;
      if (rest != 0 && (rest < 0) != (b < 0)) rest += b;
      return op == Operator::modulo ? rest : narrow((wide - rest) / b);
    }
    case Operator::power: {
      if (b < 0) break;
      int64_t result = 1;
      // Only 0, 1 and -1 survive 64 rounds, and for them the exponent's parity decides.
      for (int64_t i = 0; i < std::min(b, 64 + b % 2); ++i) result = narrow(wide * result);
      return result;
    }
    case Operator::shift_left:
    case Operator::shift_right:
      if (b < 0) refuse("a shift count is negative");
      if (op == Operator::shift_right) return a >> std::min<int64_t>(b, 63);
      return narrow(wide * (__int128_t{1} << std::min<int64_t>(b, 64)));
    case Operator::bit_and: return a & b;
    case Operator::bit_or: return a | b;
    case Operator::bit_xor: return a ^ b;
    default: break;
  }
  return real_arithmetic(op, static_cast<double>(a), static_cast<double>(b));
}

}  // namespace

bool is_true(const Value& value) {
  if (const auto* words = std::get_if<std::string>(&value)) return !words->empty();
  if (const auto* items = std::get_if<List>(&value)) return !(*items)->empty();
  return as_real(value) != 0;
}

double as_real(const Value& value) {
  if (const auto* whole = std::get_if<int64_t>(&value)) return static_cast<double>(*whole);
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? 1 : 0;
  if (const auto* real = std::get_if<double>(&value)) return *real;
  refuse("{} is not a number", std::holds_alternative<List>(value) ? "a list" : excerpt(to_string(value)));
}

int64_t as_integer(const Value& value) {
  if (const auto* whole = std::get_if<int64_t>(&value)) return *whole;
  const double real = as_real(value);
  if (real != std::floor(real) || std::abs(real) >= 0x1p63) refuse("{} is not a whole number within 64 bits", real);
  return static_cast<int64_t>(real);
}

Value arithmetic(Operator op, const Value& a, const Value& b) {
  if ((op == Operator::divide || op == Operator::floor_divide || op == Operator::modulo) && as_real(b) == 0) {
    refuse("division by zero");
  }
  if (std::holds_alternative<double>(a) || std::holds_alternative<double>(b)) {
    return real_arithmetic(op, as_real(a), as_real(b));
  }
  return integer_arithmetic(op, as_integer(a), as_integer(b));
}

}  // namespace hnstune
