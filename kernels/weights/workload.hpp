// The xor-weights kernel as a workload.
#pragma once

#include "opencl/workload.hpp"

namespace hnstune::weights {

class WeightsWorkload : public Workload {
 public:
  WeightsWorkload();

  [[nodiscard]] std::vector<Shape> shapes(const DeviceInfo& device, const Shape& asked) const override;
  [[nodiscard]] std::vector<Shape> awkward_shapes(const Config& config, const Shape& shape) const override;
  [[nodiscard]] Space space(const DeviceInfo& device, const Shape& shape) const override;
  void narrow(Space& space, const DeviceInfo& device, const Shape& shape) const override;
  [[nodiscard]] Config default_config(const DeviceInfo& device, const Shape& shape) const override;
  [[nodiscard]] std::vector<Config> guesses(const DeviceInfo& device, const Shape& shape) const override;
  [[nodiscard]] Plan plan(const Config& config, const Shape& shape) const override;
  [[nodiscard]] Plan plan_as_run(Session& session, const Config& config, const Shape& shape,
                                 uint64_t seed) const override;
  [[nodiscard]] Work work(const Shape& shape) const override;
  [[nodiscard]] Demand demand(const Config& config, const Shape& shape) const override;
  [[nodiscard]] std::unique_ptr<Problem> problem(Session& session, const Shape& shape, uint64_t seed) const override;
  [[nodiscard]] std::map<std::string, Config> baselines(const DeviceInfo& device, const Shape& shape) const override;
};

}  // namespace hnstune::weights
