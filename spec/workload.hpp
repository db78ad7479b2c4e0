// A user's kernel, described by a T1 file, as a workload.
#pragma once

#include "spec/spec.hpp"

namespace hnstune::spec {

class SpecWorkload : public Workload {
 public:
  explicit SpecWorkload(Spec spec) : Workload(spec.traits), spec_(std::move(spec)) {}

  [[nodiscard]] std::shared_ptr<const Workload> bound_to(const DeviceInfo& device) const override;
  void require_runnable(const DeviceInfo& device, const Shape& shape) const override;
  [[nodiscard]] std::string broken_condition(const Config& config, const Shape& shape) const override {
    return spec_.document.broken_condition(config, shape);
  }
  [[nodiscard]] std::vector<Shape> shapes(const DeviceInfo& device, const Shape& asked) const override;
  [[nodiscard]] std::vector<Shape> awkward_shapes(const Config& config, const Shape& shape) const override;
  [[nodiscard]] Space space(const DeviceInfo& device, const Shape& shape) const override;
  [[nodiscard]] std::vector<Parameter> transfers() const override;
  [[nodiscard]] Config default_config(const DeviceInfo& device, const Shape& shape) const override;
  [[nodiscard]] Plan plan(const Config& config, const Shape& shape) const override;
  [[nodiscard]] Plan inspected_plan(Session& session, const Config& config, const Shape& shape) const override;
  [[nodiscard]] Plan plan_as_run(Session& session, const Config& config, const Shape& shape,
                                 uint64_t seed) const override;
  [[nodiscard]] Work work(const Shape& shape) const override;
  [[nodiscard]] Demand demand(const Config& config, const Shape& shape) const override;
  [[nodiscard]] std::unique_ptr<Problem> problem(Session& session, const Shape& shape, uint64_t seed) const override;

  [[nodiscard]] const Spec& spec() const { return spec_; }

 private:
  Spec spec_;
};

}  // namespace hnstune::spec
