// The contents of a spec's arguments: filling them, and comparing them.
#pragma once

#include "opencl/host_array.hpp"
#include "spec/argument.hpp"

namespace hnstune::spec {

using Bytes = HostArray<std::byte>;

Value evaluate_rule(const Rule& rule, const Config& values, const std::string& where);
/// `size` bytes, or for zero the whole of the fill's file. `values` are what its expressions may read.
Bytes make_data(const Fill& fill, ScalarType type, size_t size, const Config& values, uint64_t seed);
/// What the usual tolerance of floats is measured by, where sums cancel: the median of the distinct magnitudes.
double typical_size(const Bytes& expected, ScalarType type);
/// The first element that is outside the tolerance, in words.
std::optional<std::string> compare(const Argument& argument, const Bytes& got, const Bytes& expected, double typical);
/// The first element of four bytes or more that still holds the poison, in words.
std::optional<std::string> find_unwritten(const Argument& argument, const Bytes& output);
std::string describe(const Tolerance& tolerance, ScalarType type);

}  // namespace hnstune::spec
