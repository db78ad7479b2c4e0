// The contents of a spec's arguments: filling them, and comparing them.
#pragma once

#include "opencl/host_array.hpp"
#include "spec/argument.hpp"

namespace hnstune::spec {

using Bytes = HostArray<std::byte>;

Value evaluate_rule(const Rule& rule, const Config& values, const std::string& where);
/// `size` bytes, or for zero the whole of the fill's file. `values` are what its expressions may read.
Bytes make_data(const Fill& fill, ScalarType type, size_t size, const Config& values, uint64_t seed);
/// The first element that is outside the tolerance, in words.
std::optional<std::string> compare(const Argument& argument, const Bytes& got, const Bytes& expected);
std::string describe(const Tolerance& tolerance, ScalarType type);

}  // namespace hnstune::spec
