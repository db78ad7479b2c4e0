// The type of an argument's elements, and where each of their numbers lies.
#pragma once

#include <span>

#include "core/scalar.hpp"
#include "opencl/host_array.hpp"
#include "spec/field.hpp"

namespace hnstune::spec {

using Bytes = HostArray<std::byte>;

/// One number of a struct.
struct Slot {
  size_t offset = 0;
  ScalarType type;
  std::string path;   ///< ".n", ".weights[2]" or ".inner.x"
  size_t member = 0;  ///< the position of the struct's own member that holds it
};

struct Place {
  size_t offset = 0;
  ScalarType type;
};

/// A scalar or vector type. A struct is that many bytes, with its `slots`.
struct Layout {
  ScalarType type;
  size_t lanes = 1;
  std::vector<Slot> slots;

  [[nodiscard]] bool is_struct() const { return !slots.empty(); }
  [[nodiscard]] size_t bytes() const { return type.bytes * lanes; }
  /// In one element.
  [[nodiscard]] size_t numbers() const { return is_struct() ? slots.size() : lanes; }
  [[nodiscard]] size_t numbers_in(size_t size) const {
    return is_struct() ? size / lanes * slots.size() : size / type.bytes;
  }
  /// Of an array's number, counted through all its elements.
  [[nodiscard]] Place place(size_t number) const {
    if (!is_struct()) return {number * type.bytes, type};
    const Slot& slot = slots[number % slots.size()];
    return {number / slots.size() * lanes + slot.offset, slot.type};
  }
  /// "[12]", or for a struct "[3].x"
  [[nodiscard]] std::string subscript(size_t number) const;
  [[nodiscard]] std::string name() const;
};

/// Reads an argument's Type. A struct is laid out as OpenCL C does it.
Layout read_layout(const Field& argument);
/// In ascending order of their first numbers, then of their second, and so on. NaN comes last.
Bytes sorted_elements(std::span<const std::byte> data, const Layout& layout);

}  // namespace hnstune::spec
