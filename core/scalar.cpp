#include "core/scalar.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/expression.hpp"

namespace hnstune {
namespace {

constexpr std::array<std::pair<const char*, ScalarType>, 11> opencl_types{{{"char", {'i', 1}},
                                                                           {"uchar", {'u', 1}},
                                                                           {"short", {'i', 2}},
                                                                           {"ushort", {'u', 2}},
                                                                           {"int", {'i', 4}},
                                                                           {"uint", {'u', 4}},
                                                                           {"long", {'i', 8}},
                                                                           {"ulong", {'u', 8}},
                                                                           {"half", {'f', 2}},
                                                                           {"float", {'f', 4}},
                                                                           {"double", {'f', 8}}}};

uint64_t half_bits(double value) {
  const double size = std::abs(value);
  const int exponent = size < 0x1p-14 ? -14 : std::ilogb(size);
  const uint64_t bits = std::isnan(size) ? 0x7e00
                        : size >= 65520  ? 0x7c00
                                         : ((exponent + 14) << 10) + std::llrint(std::ldexp(size, 10 - exponent));
  return bits | (std::signbit(value) ? 0x8000 : 0);
}

}  // namespace

double ScalarType::read(const void* at) const {
  uint64_t bits = 0;
  bytes == 4 ? std::memcpy(&bits, at, 4) : std::memcpy(&bits, at, bytes);  // A constant length is inlined.
  const size_t spare = 64 - 8 * bytes;
  if (kind == 'i') return static_cast<double>(static_cast<int64_t>(bits << spare) >> spare);
  if (kind != 'f') return static_cast<double>(bits);
  if (bytes == 8) return std::bit_cast<double>(bits);
  if (bytes == 4) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  const auto exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  const double size = exponent == 31 ? (fraction == 0 ? INFINITY : NAN)
                                     : std::ldexp(fraction + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
  return bits >> 15 != 0 ? -size : size;
}

Value ScalarType::value_at(const void* at) const {
  if (kind == 'f') return read(at);
  if (bytes < 8) return static_cast<int64_t>(read(at));
  int64_t whole = 0;
  std::memcpy(&whole, at, 8);
  return whole;
}

void ScalarType::write(const Value& value, void* at) const {
  uint64_t bits = 0;
  if (kind != 'f') {
    bits = std::holds_alternative<double>(value) ? as_integer(std::trunc(as_real(value))) : as_integer(value);
  } else {
    const double real = as_real(value);
    bits = bytes == 8   ? std::bit_cast<uint64_t>(real)
           : bytes == 4 ? std::bit_cast<uint32_t>(static_cast<float>(real))
                        : half_bits(real);
  }
  std::memcpy(at, &bits, bytes);
}

bool ScalarType::holds(const Value& value) const {
  if (bytes == 8 && std::holds_alternative<int64_t>(value)) return true;
  const double real = as_real(value);
  const double half_range = std::ldexp(1, 8 * static_cast<int>(bytes) - 1);
  return real == std::floor(real) && real >= -half_range && real < (kind == 'i' || bytes == 8 ? 1 : 2) * half_range;
}

std::string ScalarType::name() const {
  for (const auto& [name, type] : opencl_types) {
    if (type == *this) return name;
  }
  return *this == unknown_type ? "unknown" : "bool";
}

std::optional<ScalarType> scalar_type_named(std::string_view name) {
  for (const auto& [known, type] : opencl_types) {
    if (name == known) return type;
  }
  return std::nullopt;
}

}  // namespace hnstune
