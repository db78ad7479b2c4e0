// How an argument gets its contents, and making them.
#pragma once

#include <filesystem>

#include "core/expression.hpp"
#include "core/plan.hpp"
#include "spec/layout.hpp"

namespace hnstune::spec {

struct Fill {
  enum class Kind { constant, random, generator, file };

  Kind kind = Kind::constant;
  /// The constants, the tops of the random range, or the generators, which the numbers take in turn. May be empty.
  std::vector<Rule> values;
  Rule low;                 ///< of a Range
  bool by_element = false;  ///< a generator's i counts elements, not numbers
  bool sorted = false;
  std::filesystem::path folder;
  std::string file;  ///< relative to that, with {NAME} for a size
  uint64_t seed = 0;
  std::string where;
};

/// What the rules that make and check data may read.
struct DataScope {
  Config config;
  Shape sizes;
  struct Contents {
    std::span<const std::byte> bytes;
    const Layout* layout;
    bool is_list;
  };
  std::vector<Contents> arguments;  ///< each as `data_variable` of its position

  [[nodiscard]] Value evaluate(const Rule& rule, const std::string& where) const;
};

std::string data_variable(size_t position);
/// Whether the rule reads the contents of any argument.
bool reads_data(const Rule& rule);

/// `size` bytes, or for zero the whole of the fill's file. A generator knows them as the argument after those of
/// `scope`.
Bytes make_data(const Fill& fill, const Layout& layout, size_t size, DataScope scope, uint64_t seed);
/// The fill's file at this size. Refuses one that is missing.
std::filesystem::path require_file(const Fill& fill, const Shape& sizes);
/// Its files at all sizes, in a fixed order.
std::vector<std::filesystem::path> data_files(const Fill& fill, const Shape& sizes);

}  // namespace hnstune::spec
