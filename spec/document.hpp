// The part of a T1 file that needs no device and no kernel source: its parameters, conditions and sizes.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/plan.hpp"
#include "core/space.hpp"
#include "spec/field.hpp"

namespace hnstune::spec {

constexpr size_t max_spec_bytes = 1 << 20;
constexpr size_t max_parameters = 256;
/// Over all parameters, of values that have to be held one by one: 40 MB. Evenly spaced integers take no room.
constexpr size_t max_listed_values = 1'000'000;

class Document {
 public:
  explicit Document(const std::filesystem::path& path);

  [[nodiscard]] Field root() const { return {*json_, path_.string(), "$"}; }
  [[nodiscard]] Field kernel() const { return root().at("KernelSpecification"); }
  [[nodiscard]] std::filesystem::path beside(const std::string& name) const { return path_.parent_path() / name; }

  /// The file's sizes with those asked for. Refuses a name that the file lacks.
  [[nodiscard]] Shape shape(const Shape& asked) const;
  [[nodiscard]] Space space(const Shape& shape) const;
  /// An expression over the parameters, the sizes and `more`, with ProblemSize spelt out. Refuses a bad one.
  [[nodiscard]] Rule rule(const Field& field, const std::vector<std::string>& more = {}) const;
  /// The parameters in their order, then the sizes in theirs.
  [[nodiscard]] std::vector<std::string> names() const;
  /// Every condition, over those names.
  [[nodiscard]] std::vector<Rule> conditions() const;

  std::vector<Parameter> parameters;
  Config defaults;
  Shape sizes;
  std::vector<Rule> problem_size;
  std::vector<Rule> size_conditions;  ///< those that read a size
  std::vector<std::string> warnings;

 private:
  void read_sizes();
  void read_parameter(const Field& field);

  std::filesystem::path path_;
  std::shared_ptr<const Json> json_;
  std::vector<std::pair<std::string, Rule>> conditions_;  ///< with their places
  size_t listed_values_ = 0;
};

/// Reads {"M": 1024, ...}.
Shape read_shape(const Field& field);

}  // namespace hnstune::spec
