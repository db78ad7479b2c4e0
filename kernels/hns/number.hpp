// HNS numbers on the host, by way of 128-bit integers: the reference that shares no method with the kernels.
#pragma once

#include <array>
#include <optional>
#include <string>

namespace hnstune::hns {

/// Base 1000, lowest digit first. The low three are 0 to 999; the top one is signed and below 2^24 in size.
using Number = std::array<float, 4>;
using Wide = __int128_t;

enum class Operation { add, sub, mul, scale, normalize, sum };
inline constexpr std::array<const char*, 6> operation_names{"add", "sub", "mul", "scale", "normalize", "sum"};

constexpr int64_t top_limit = 1 << 24;
constexpr int64_t top_unit = 1'000'000'000;
constexpr int64_t smallest = (1 - top_limit) * top_unit;
constexpr int64_t largest = top_limit * top_unit - 1;
constexpr int64_t factor_unit = 1'000'000;

constexpr bool has_second_array(Operation operation) { return operation <= Operation::mul; }

/// With `loose`, any whole digits below 2^24 in size are valid.
std::optional<int64_t> decode(const Number& digits, bool loose = false);
std::optional<Number> encode(Wide value);
Wide floor_divide(Wide a, Wide b);

/// The exact result, which may not fit; nothing where an input is no valid number. `factor` is in millionths.
/// For `sum` it is the value of `a`.
std::optional<Wide> evaluate(Operation operation, const Number& a, const Number& b, Wide factor);

/// Reads a decimal of up to six places, as millionths.
Wide parse_factor(const std::string& text);

}  // namespace hnstune::hns
