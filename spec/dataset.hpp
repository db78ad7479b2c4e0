// The data of a user's kernel at one size, and the output that candidates must match.
#pragma once

#include "core/control.hpp"
#include "spec/spec.hpp"

namespace hnstune::spec {

/// Refuses vectors that the device could not hold, except those whose size only data or a configuration tells.
void require_room(const Spec& spec, const DeviceInfo& device, const Shape& shape);

class Dataset {
 public:
  /// Makes the inputs, and the references that are given as data. Refuses what the device could not hold.
  Dataset(const Spec& spec, const DeviceInfo& device, Shape shape, uint64_t seed);

  /// The plan on this data. An output whose size varies lives only until the next call. Throws LaunchRefused.
  Part part(Plan plan);
  /// Takes the last part's results as the expected ones, where no data gives those. Returns what is wrong with them.
  std::optional<std::string> expect_results();
  /// What is wrong with each of the last part's results.
  [[nodiscard]] std::optional<std::string> fault() const { return faults(false); }
  /// Lets the outputs of a part that allow it be tested where they lie.
  void add_expectations(Part& part) const;
  /// What is wrong with the other results.
  [[nodiscard]] std::optional<std::string> fault_in_the_rest() const { return faults(true); }
  /// What the judge finds wrong with them.
  [[nodiscard]] std::optional<std::string> fault_by(const Judge& judge) const;

  /// Whether an expected output could hold poison that does not show as such.
  [[nodiscard]] bool may_hide_poison() const;
  /// How the outputs are compared, in words; empty if only a judge sees them.
  [[nodiscard]] std::string comparisons() const;
  /// Warnings of expected outputs that wrong kernels would give too.
  [[nodiscard]] std::vector<std::string> weaknesses() const;

 private:
  struct Data {
    Bytes source, result;
    Check check;  ///< the argument's, with its tolerance worked out
    std::optional<Expected> expected;
  };

  /// Of the first `count` arguments. `written` stands in for the source of each that has any.
  [[nodiscard]] DataScope scope(size_t count, const std::vector<Bytes>& written = {}) const;
  [[nodiscard]] DataScope results() const;
  [[nodiscard]] Bytes make(size_t position, const Fill& fill, size_t bytes, DataScope scope) const;
  void make_source(size_t position);
  void make_references();
  [[nodiscard]] std::optional<Expectation> expectation(size_t position) const;
  [[nodiscard]] std::optional<std::string> faults(bool only_the_rest) const;
  /// What its Count leaves of the argument's contents in `scope`. Throws where there is less.
  [[nodiscard]] std::span<const std::byte> counted(size_t position, const DataScope& scope) const;

  const Arguments& arguments_;
  const DeviceInfo& device_;
  Config config_;  ///< of the last part, and at first the default
  Shape shape_;
  uint64_t seed_;
  std::vector<Data> data_;
};

}  // namespace hnstune::spec
