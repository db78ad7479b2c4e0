// xor-hamming and xor-tanimoto as workloads. A shape with "top" is a search for the nearest; one without, all
// distances. A job may add "mutual", as in plan.hpp.
#pragma once

#include "kernels/hamming/distance.hpp"
#include "opencl/workload.hpp"

namespace hnstune::hamming {

class HammingWorkload : public Workload {
 public:
  explicit HammingWorkload(Metric metric);

  [[nodiscard]] std::vector<Shape> shapes(const DeviceInfo& device, const Shape& asked) const override;
  [[nodiscard]] std::vector<Shape> awkward_shapes(const Config& config, const Shape& shape) const override;
  [[nodiscard]] Space space(const DeviceInfo& device, const Shape& shape) const override;
  [[nodiscard]] Config default_config(const DeviceInfo& device, const Shape& shape) const override;
  [[nodiscard]] std::vector<Config> guesses(const DeviceInfo& device, const Shape& shape) const override;
  [[nodiscard]] Plan plan(const Config& config, const Shape& shape) const override;
  [[nodiscard]] Work work(const Shape& shape) const override;
  [[nodiscard]] Demand demand(const Config& config, const Shape& shape) const override;
  [[nodiscard]] std::unique_ptr<Problem> problem(Session& session, const Shape& shape, uint64_t seed) const override;

 private:
  [[nodiscard]] bool is_hamming() const { return metric_ == Metric::hamming; }

  Metric metric_;
};

/// The largest `tile` whose vectors of this length the `mma` unit keeps in registers.
int64_t matrix_tile(int64_t bits);

}  // namespace hnstune::hamming
