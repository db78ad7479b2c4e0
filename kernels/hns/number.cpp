#include "kernels/hns/number.hpp"

#include <cmath>
#include <regex>

#include "core/error.hpp"
#include "core/text.hpp"

namespace hnstune::hns {

std::optional<int64_t> decode(const Number& digits, bool loose) {
  int64_t value = 0;
  for (int i = 3; i >= 0; --i) {
    const float digit = digits[i];
    const bool in_range = loose || i == 3 ? std::abs(digit) < top_limit : digit >= 0 && digit <= 999;
    if (!in_range || static_cast<float>(static_cast<int>(digit)) != digit) return std::nullopt;
    value = value * 1000 + static_cast<int>(digit);
  }
  return value;
}

std::optional<Number> encode(Wide value) {
  if (value < smallest || value > largest) return std::nullopt;
  auto rest = static_cast<uint64_t>(value + top_limit * top_unit);
  Number digits{};
  for (int i = 0; i < 3; ++i, rest /= 1000) digits[i] = static_cast<float>(rest % 1000);
  digits[3] = static_cast<float>(static_cast<int64_t>(rest) - top_limit);
  return digits;
}

Wide floor_divide(Wide a, Wide b) { return a / b - (a % b < 0 ? 1 : 0); }

std::optional<Wide> evaluate(Operation operation, const Number& a, const Number& b, Wide factor) {
  const auto first = decode(a, operation == Operation::normalize);
  const auto second = has_second_array(operation) ? decode(b) : 0;
  if (!first || !second) return std::nullopt;
  const Wide x = *first;
  switch (operation) {
    case Operation::add: return x + *second;
    case Operation::sub: return x - *second;
    case Operation::mul: return x * *second;
    // In two steps, because the largest number times the largest factor in millionths passes 2^127.
    case Operation::scale: return x * (factor / factor_unit) + floor_divide(x * (factor % factor_unit), factor_unit);
    default: return x;
  }
}

Wide parse_factor(const std::string& text) {
  std::smatch parts;
  if (text.size() > 100 ||
      !std::regex_match(text, parts, std::regex(R"(\s*([+-]?)(?=\.?\d)(\d*)(?:\.(\d{0,6})0*)?\s*)"))) {
    refuse("The factor {} is not a decimal of up to six places, such as 0.5 or -12.000125.", excerpt(text));
  }
  const auto whole = parse_number<int64_t>("0" + parts.str(2));
  if (!whole || *whole > largest)
    refuse("The factor {} is larger than the largest number, {}.", excerpt(text), largest);
  const Wide size = Wide{*whole} * factor_unit + std::stoi((parts.str(3) + "000000").substr(0, 6));
  return parts.str(1) == "-" ? -size : size;
}

}  // namespace hnstune::hns
