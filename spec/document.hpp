// The part of a T1 file that needs no device and no kernel source: its parameters, conditions and sizes.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/device_info.hpp"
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
  /// Without a device, 1 stands in for each of its properties, and for the values of a parameter that depend on one.
  explicit Document(const std::filesystem::path& path, const DeviceInfo* device = nullptr);

  /// Whether its rules are those that will run.
  [[nodiscard]] bool is_bound() const { return device_ || properties.empty(); }
  [[nodiscard]] Field root() const { return {*json_, path_.string(), "$"}; }
  [[nodiscard]] Field kernel() const { return root().at("KernelSpecification"); }
  [[nodiscard]] std::filesystem::path beside(const std::string& name) const { return path_.parent_path() / name; }

  /// The file's sizes with those asked for. Refuses a name that the file lacks.
  [[nodiscard]] Shape shape(const Shape& asked) const;
  [[nodiscard]] Space space(const Shape& shape) const { return space(shape, 0, conditions_.size()); }
  /// In words; empty unless the conditions are known to leave nothing.
  [[nodiscard]] std::string emptying_condition(const Shape& shape) const;
  /// In words; empty if all hold.
  [[nodiscard]] std::string broken_condition(const Config& config, const Shape& shape) const;

  /// The field's expression, with ProblemSize and the device's properties spelt out.
  [[nodiscard]] Rule spell(const Field& field) const;
  /// Refuses a rule that is no expression over the parameters, the sizes and `more`.
  [[nodiscard]] Rule checked(Rule rule, const Field& field, const std::vector<std::string>& more) const;
  [[nodiscard]] Rule rule(const Field& field) const { return checked(spell(field), field, {}); }
  /// With the list of a parameter's values where it is used as a list, as in max(PARAMETER).
  [[nodiscard]] Rule spell_lists(const Rule& rule) const { return with_lists(rule, false); }
  /// The same wherever it stands, for a rule that may not vary by configuration.
  [[nodiscard]] Rule over_all_values(const Rule& rule) const { return with_lists(rule, true); }
  [[nodiscard]] bool varies(const Rule& rule) const;

  /// Of a parameter or a size.
  [[nodiscard]] bool has_name(const std::string& name) const;
  /// The parameters in their order, then the sizes in theirs.
  [[nodiscard]] std::vector<std::string> names() const;
  /// Every condition, over those names.
  [[nodiscard]] std::vector<Rule> conditions() const;

  std::vector<Parameter> parameters;
  Config defaults;
  bool names_defaults = false;  ///< else they are only the first values
  Shape sizes;
  std::vector<Shape> family;                          ///< where the Sizes are a list; `sizes` is its first
  mutable std::map<std::string, int64_t> properties;  ///< of the device, in the expressions spelt so far
  std::vector<Rule> problem_size;
  std::vector<Rule> size_conditions;  ///< those that read a size
  std::vector<std::string> warnings;

 private:
  void read_space();
  void read_family(const Field& field);
  void read_sizes();
  void read_parameter(const Field& field);
  /// With only the conditions from `first` to before `last`.
  [[nodiscard]] Space space(const Shape& shape, size_t first, size_t last) const;
  [[nodiscard]] Rule with_lists(const Rule& rule, bool everywhere) const;

  std::filesystem::path path_;
  std::optional<DeviceInfo> device_;
  std::shared_ptr<const Json> json_;
  std::vector<std::pair<std::string, Rule>> conditions_;  ///< with their places
  size_t listed_values_ = 0;
};

/// Whether a parameter can have this value. It becomes a -D option, in which not every driver can quote everything.
bool stays_text(const Value& value);
bool can_name_parameter(const std::string& name);
/// Reads {"M": 1024, ...}.
Shape read_shape(const Field& field);

}  // namespace hnstune::spec
