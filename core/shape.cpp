#include "core/shape.hpp"

#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"

namespace hnstune {

Shape parse_shape(const std::string& text) {
  Shape shape;
  const auto pieces = split(text, ",");
  for (const std::string_view piece : pieces) {
    const size_t equals = piece.find('=');
    const bool named = equals != std::string_view::npos;
    const std::string name(named ? trim(piece.substr(0, equals)) : "");
    const auto amount = parse_number<int64_t>(trim(named ? piece.substr(equals + 1) : piece));
    if (!amount || *amount < 1 || (named ? !is_identifier(name) : pieces.size() > 1) ||
        !shape.emplace(name, *amount).second) {
      refuse("The size {} is not one positive whole number, or named ones such as n=500,k=32.", excerpt(text));
    }
  }
  return shape;
}

std::string to_string(const Shape& shape) {
  std::string line;
  for (const auto& [name, amount] : shape) {
    line += (line.empty() ? "" : ",") + (name.empty() ? "" : name + "=") + std::to_string(amount);
  }
  return line;
}

Shape overlay(Shape base, const Shape& asked) {
  for (const auto& [name, amount] : asked) {
    if (name.empty() && !base.contains("n")) {
      for (auto& size : base) size.second = amount;
      continue;
    }
    std::string target = name.empty() ? "n" : name;
    for (const auto& size : base) {
      if (!base.contains(target) && lower(size.first) == lower(target)) target = size.first;
    }
    base[target] = amount;
  }
  return base;
}

double size_logarithm(int64_t size) { return size > 0 ? std::log2(static_cast<double>(size)) : -1; }

double size_logarithm(const Shape& shape, const std::string& name) {
  const auto found = shape.find(name);
  return size_logarithm(found == shape.end() ? 0 : found->second);
}

double distance(const Shape& a, const Shape& b) {
  double sum = 0;
  for (const auto& size : overlay(a, b)) sum += std::abs(size_logarithm(a, size.first) - size_logarithm(b, size.first));
  return sum;
}

}  // namespace hnstune
