// The scalar types that OpenCL and NumPy share, and values as their bytes.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "core/value.hpp"

namespace hnstune {

struct ScalarType {
  char kind = 'f';  ///< i, u, f or b
  size_t bytes = 4;

  bool operator==(const ScalarType&) const = default;
  /// Little-endian. Integers beyond 2^53 lose their low bits.
  [[nodiscard]] double read(const void* at) const;
  /// The same, with integers exact. An unsigned one keeps its bits.
  [[nodiscard]] Value value_at(const void* at) const;
  /// Integers wrap and floats lose their fraction, as in a C cast.
  void write(const Value& value, void* at) const;
  /// Whether an integer type holds the value. Unsigned ones take negative numbers, since -1 is how all ones is written.
  [[nodiscard]] bool holds(const Value& value) const;
  /// In OpenCL C.
  [[nodiscard]] std::string name() const;
};

constexpr ScalarType unknown_type{'?', 0};

/// By its name in OpenCL C.
std::optional<ScalarType> scalar_type_named(std::string_view name);

}  // namespace hnstune
