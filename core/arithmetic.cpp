// Python's arithmetic on 64-bit integers and doubles: true and floor division, and errors in place of wrapping.
#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <string>

#include "core/error.hpp"
#include "core/expression_operations.hpp"
#include "core/text.hpp"

namespace hnstune {
namespace python {
namespace {

int64_t narrow(__int128_t wide) {
  if (wide != static_cast<int64_t>(wide)) refuse("an integer grows beyond 64 bits");
  return static_cast<int64_t>(wide);
}

double real_arithmetic(Operator op, double a, double b) {
  switch (op) {
    case Operator::add: return a + b;
    case Operator::subtract: return a - b;
    case Operator::multiply: return a * b;
    case Operator::divide: return a / b;
    case Operator::floor_divide:
    case Operator::modulo: {
      const double truncated = std::fmod(a, b);
      const bool wraps = truncated != 0 && (truncated < 0) != (b < 0);
      if (op == Operator::modulo) return wraps ? truncated + b : std::copysign(truncated, b);
      // Nearly whole already; a half goes down.
      const double quotient = (a - truncated) / b - (wraps ? 1 : 0);
      const double below = std::floor(quotient);
      return std::copysign(quotient - below > 0.5 ? below + 1 : below, a / b);
    }
    case Operator::power:
      if (a == 0 && b < 0) refuse("division by zero");
      if (!std::isfinite(std::pow(a, b))) refuse("{} ** {} is no finite real number", a, b);
      return std::pow(a, b);
    default: refuse("a bitwise operator needs integers");
  }
}

/// Rounds once, where turning the operands into doubles would round them first.
double true_quotient(int64_t a, int64_t b) {
  const auto magnitude = [](__int128_t x) { return static_cast<uint64_t>(x < 0 ? -x : x); };
  const int shift = 63 + std::countl_zero(magnitude(a));
  const __uint128_t scaled = __uint128_t{magnitude(a)} << shift;
  const __uint128_t quotient = (scaled / magnitude(b)) | (scaled % magnitude(b) != 0 ? 1 : 0);
  return std::ldexp(static_cast<double>(quotient), -shift) * ((a < 0) != (b < 0) ? -1 : 1);
}

Value integer_arithmetic(Operator op, int64_t a, int64_t b) {
  const __int128_t wide = a;
  switch (op) {
    case Operator::add: return narrow(wide + b);
    case Operator::subtract: return narrow(wide - b);
    case Operator::multiply: return narrow(wide * b);
    case Operator::divide: return true_quotient(a, b);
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

/// Rounds the exact decimal digits of a number, with ties to even, and gives the digits that are kept.
std::string leading_digits(std::string digits, int64_t dropped) {
  digits.insert(0, std::max<int64_t>(dropped - std::ssize(digits), 0) + 1, '0');
  const size_t kept = digits.size() - dropped;
  const bool tie = digits[kept] == '5' && digits.find_last_not_of('0') == kept;
  const bool up = tie ? (digits[kept - 1] - '0') % 2 == 1 : digits[kept] >= '5';
  digits.resize(kept);
  if (!up) return digits;
  const size_t last = digits.find_last_not_of('9');
  ++digits[last];
  return digits.replace(last + 1, kept, kept - last - 1, '0');
}

}  // namespace

Value arithmetic(Operator op, const Value& a, const Value& b) {
  if ((op == Operator::divide || op == Operator::floor_divide || op == Operator::modulo) && as_real(b) == 0) {
    refuse("division by zero");
  }
  if (std::holds_alternative<double>(a) || std::holds_alternative<double>(b)) {
    const double result = real_arithmetic(op, as_real(a), as_real(b));
    if (std::isnan(result)) refuse("arithmetic on {} and {} gives no number", as_real(a), as_real(b));
    return result;
  }
  Value result = integer_arithmetic(op, as_integer(a), as_integer(b));
  const bool bitwise = op == Operator::bit_and || op == Operator::bit_or || op == Operator::bit_xor;
  if (bitwise && std::holds_alternative<bool>(a) && std::holds_alternative<bool>(b)) return is_true(result);
  return result;
}

std::partial_ordering compare_numbers(const Value& a, const Value& b) {
  const std::partial_ordering roughly = as_real(a) <=> as_real(b);
  if (std::is_neq(roughly) || (std::holds_alternative<double>(a) && std::holds_alternative<double>(b))) return roughly;
  const auto exactly = [](const Value& x) {
    return std::holds_alternative<double>(x) ? static_cast<__int128_t>(as_real(x)) : as_integer(x);
  };
  return exactly(a) <=> exactly(b);
}

Value round_to_digits(const Value& number, int64_t digits) {
  // A double has no more digits than these, before the point and after it.
  constexpr int whole_digits = 309, fraction_digits = 1074;
  digits = std::clamp<int64_t>(digits, -whole_digits - 1, fraction_digits);
  const double real = as_real(number);
  if (!std::holds_alternative<double>(number)) {
    if (digits >= 0) return as_integer(number);
    const std::string kept = leading_digits(std::to_string(as_integer(number)).substr(real < 0 ? 1 : 0), -digits);
    const auto whole = parse_number<int64_t>((real < 0 ? "-" : "") + kept + std::string(-digits, '0'));
    if (!whole) refuse("an integer grows beyond 64 bits");
    return *whole;
  }
  if (!std::isfinite(real)) return real;
  std::string exact(whole_digits + 1 + fraction_digits, '\0');
  const auto written = std::to_chars(exact.data(), exact.data() + exact.size(), std::abs(real),
                                     std::chars_format::fixed, fraction_digits);
  exact.resize(written.ptr - exact.data());
  std::erase(exact, '.');
  const auto result =
      parse_number<double>(fmt::format("{}e{}", leading_digits(exact, fraction_digits - digits), -digits));
  if (!result) refuse("{} cannot be rounded to {} digits", real, digits);
  return std::copysign(*result, real);
}

std::optional<Value> take_number(std::string_view& text) {
  const std::string prefix = lower(text.substr(0, 2));
  const int base = prefix == "0x" ? 16 : prefix == "0o" ? 8 : prefix == "0b" ? 2 : 10;
  const std::string_view numerals = base == 16 ? "0123456789abcdefABCDEF" : "0123456789";
  std::string digits;
  size_t at = base == 10 ? 0 : 2;
  const auto is_in = [&](size_t i, std::string_view set) { return i < text.size() && set.find(text[i]) != set.npos; };
  const auto take = [&](std::string_view set) {
    if (!is_in(at, set)) return false;
    digits += text[at++];
    return true;
  };
  const auto take_digits = [&] {
    while (take(numerals)) at += is_in(at, "_") && is_in(at + 1, numerals) ? 1 : 0;
  };
  if (base != 10 && is_in(at, "_")) ++at;
  take_digits();
  const size_t whole_length = digits.size();
  if (base == 10 && take(".")) take_digits();
  if (base == 10 && is_in(at + (is_in(at + 1, "+-") ? 2 : 1), numerals) && take("eE")) {
    take("+-");
    take_digits();
  }
  const char* end = digits.data() + digits.size();
  int64_t whole = 0;
  double real = 0;
  const bool is_real = digits.size() > whole_length;
  const auto [stop, error] =
      is_real ? std::from_chars(digits.data(), end, real) : std::from_chars(digits.data(), end, whole, base);
  // Python refuses 010, which C reads as eight.
  if (error != std::errc{} || stop != end || (base == 10 && whole != 0 && digits[0] == '0')) return std::nullopt;
  text.remove_prefix(at);
  return is_real ? Value(real) : Value(whole);
}

}  // namespace python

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

}  // namespace hnstune
