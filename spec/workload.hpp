// A user's kernel, described by a T1 file, as a workload.
#pragma once

#include "opencl/workload.hpp"
#include "spec/argument.hpp"

namespace hnstune::spec {

/// A kernel function, and the part of its plan that no configuration changes.
struct Program {
  std::string source;
  Plan plan;
};

struct Spec {
  Document document;
  std::vector<Argument> arguments;
  Program kernel;
  std::optional<Program> reference;
  std::vector<Shape> check_sizes;
  std::vector<Value> buffer_flags;
  Rule operations = "1", bytes = "0";
  std::string unit = "runs";
  Traits traits;
};

/// Reads the file and all that it names. Refuses a kernel that is not OpenCL.
Spec read_spec(const std::filesystem::path& path);

class SpecWorkload : public Workload {
 public:
  explicit SpecWorkload(Spec spec) : Workload(spec.traits), spec_(std::move(spec)) {}

  [[nodiscard]] std::vector<Shape> shapes(const DeviceInfo& device, const Shape& asked) const override;
  [[nodiscard]] std::vector<Shape> awkward_shapes(const Config& config, const Shape& shape) const override;
  [[nodiscard]] Space space(const DeviceInfo& device, const Shape& shape) const override;
  [[nodiscard]] Config default_config(const DeviceInfo& device, const Shape& shape) const override;
  [[nodiscard]] std::vector<Config> guesses(const DeviceInfo& device, const Shape& shape) const override;
  [[nodiscard]] Plan plan(const Config& config) const override;
  [[nodiscard]] Work work(const Shape& shape) const override;
  [[nodiscard]] Demand demand(const Config& config, const Shape& shape) const override;
  [[nodiscard]] std::unique_ptr<Problem> problem(Session& session, const Shape& shape, uint64_t seed) const override;
  [[nodiscard]] std::vector<Parameter> transfers() const override;
  [[nodiscard]] double weight(const Shape& /*shape*/) const override { return 15; }

  [[nodiscard]] const Spec& spec() const { return spec_; }
  /// The sizes, and each parameter as its list of values: what does not depend on a configuration may read these.
  [[nodiscard]] Config fixed_values(const Shape& shape) const;

 private:
  Spec spec_;
};

}  // namespace hnstune::spec
