// The xor-distance kernel as a workload.
#pragma once

#include "opencl/workload.hpp"

namespace hnstune::min_distance {

/// The size of so many blocks, each with two runs of this length.
inline Shape shape_of(int64_t blocks, int64_t run, int64_t bits) {
  return {{"n", blocks * run}, {"run", run}, {"bits", bits}};
}
inline int64_t blocks_of(const Shape& shape) { return ceil_div(shape.at("n"), shape.at("run")); }

class DistanceWorkload : public Workload {
 public:
  DistanceWorkload();

  [[nodiscard]] std::vector<Shape> shapes(const DeviceInfo& device, const Shape& asked) const override;
  [[nodiscard]] std::vector<Shape> awkward_shapes(const Config& config, const Shape& shape) const override;
  [[nodiscard]] Space space(const DeviceInfo& device, const Shape& shape) const override;
  [[nodiscard]] std::vector<Parameter> transfers() const override { return {}; }
  [[nodiscard]] Config default_config(const DeviceInfo& device, const Shape& shape) const override;
  [[nodiscard]] std::vector<Config> guesses(const DeviceInfo& device, const Shape& shape) const override;
  [[nodiscard]] Plan plan(const Config& config, const Shape& shape) const override;
  [[nodiscard]] Work work(const Shape& shape) const override;
  [[nodiscard]] Demand demand(const Config& config, const Shape& shape) const override;
  [[nodiscard]] std::unique_ptr<Problem> problem(Session& session, const Shape& shape, uint64_t seed) const override;

  /// The nearest configuration that suits a sieve of this length.
  [[nodiscard]] Config fit(Config config, const DeviceInfo& device, int64_t bits) const;
};

}  // namespace hnstune::min_distance
