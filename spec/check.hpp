// How an output is compared with the expected one, and comparing it.
#pragma once

#include "opencl/part.hpp"
#include "spec/layout.hpp"

namespace hnstune::spec {

struct Tolerance {
  /// A `mixed` one allows its two parts together. `summed` bounds the sum of all differences by `absolute`. `usual` is
  /// exact for integers and relative for floats.
  enum class Method { mixed, summed, usual };
  Method method = Method::usual;
  double absolute = 0, relative = 0;
};

struct Check {
  enum class Compare { elements, sum, unordered, none };
  Compare compare = Compare::elements;
  Rule count;  ///< of the leading elements that are compared; empty for all
  Tolerance tolerance;
  Rule absolute, relative;  ///< that give the tolerance's parts once the sizes are known; or empty
  bool equal_nan = false;
};

/// "in any order, within a relative 0.0001"
std::string describe(const Check& check, const Layout& layout);

/// The expected contents of one output, as far as they are compared.
class Expected {
 public:
  /// Copies `data`, and keeps `layout` and `check`, which must outlive it.
  Expected(std::string name, Access access, const Layout& layout, const Check& check, std::span<const std::byte> data);

  /// What is wrong with these contents, and which tolerance would have passed them.
  [[nodiscard]] std::optional<std::string> fault_in(std::span<const std::byte> got) const;
  /// The first number of four bytes or more that holds the poison, in words.
  [[nodiscard]] std::optional<std::string> find_poison(std::span<const std::byte> got) const;
  /// Nothing where only the full check can tell.
  [[nodiscard]] std::optional<Expectation> expectation() const;
  [[nodiscard]] std::span<const std::byte> data() const { return data_.span(); }

 private:
  struct Differences;

  [[nodiscard]] std::optional<std::string> compare_numbers(std::span<const std::byte> got) const;
  [[nodiscard]] std::optional<std::string> compare_sums(std::span<const std::byte> got) const;
  /// `scale` is the size that the usual tolerance is a share of.
  [[nodiscard]] double allowed(ScalarType type, double expected, double scale) const;

  std::string name_;
  Access access_;
  const Layout* layout_;
  const Check* check_;
  Bytes data_;
  std::vector<double> least_sizes_;  ///< of the usual tolerance: for each slot of a struct, or for all numbers
};

}  // namespace hnstune::spec
