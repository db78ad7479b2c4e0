// The six HNS kernels as workloads.
#pragma once

#include "kernels/hns/number.hpp"
#include "opencl/workload.hpp"

namespace hnstune::hns {

class HnsWorkload : public Workload {
 public:
  explicit HnsWorkload(Operation operation);

  [[nodiscard]] std::vector<Shape> shapes(const DeviceInfo& device, const Shape& asked) const override;
  [[nodiscard]] std::vector<Shape> awkward_shapes(const Config& config, const Shape& shape) const override;
  [[nodiscard]] Space space(const DeviceInfo& device, const Shape& shape) const override;
  [[nodiscard]] std::vector<Parameter> transfers() const override;
  [[nodiscard]] Config default_config(const DeviceInfo& device, const Shape& shape) const override;
  [[nodiscard]] std::vector<Config> guesses(const DeviceInfo& device, const Shape& shape) const override;
  [[nodiscard]] Config transfer_guess(const DeviceInfo& device) const override;
  [[nodiscard]] Plan plan(const Config& config, const Shape& shape) const override;
  [[nodiscard]] Work work(const Shape& shape) const override;
  [[nodiscard]] Demand demand(const Config& config, const Shape& shape) const override;
  [[nodiscard]] std::unique_ptr<Problem> problem(Session& session, const Shape& shape, uint64_t seed) const override;

  [[nodiscard]] Operation operation() const { return operation_; }

 private:
  [[nodiscard]] bool is_sum() const { return operation_ == Operation::sum; }
  [[nodiscard]] int64_t bytes_in() const { return has_second_array(operation_) ? 32 : 16; }
  [[nodiscard]] int64_t bytes_out() const { return is_sum() ? 0 : 16; }

  Operation operation_;
};

}  // namespace hnstune::hns
