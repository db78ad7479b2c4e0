#include "kernels/table.hpp"

#include "kernels/distance/workload.hpp"
#include "kernels/hamming/workload.hpp"
#include "kernels/hns/workload.hpp"
#include "kernels/weights/workload.hpp"

namespace hnstune {

const std::vector<std::shared_ptr<const Workload>>& builtin_workloads() {
  static const std::vector<std::shared_ptr<const Workload>> table{
      std::make_shared<hns::HnsWorkload>(hns::Operation::add),
      std::make_shared<hns::HnsWorkload>(hns::Operation::sub),
      std::make_shared<hns::HnsWorkload>(hns::Operation::mul),
      std::make_shared<hns::HnsWorkload>(hns::Operation::scale),
      std::make_shared<hns::HnsWorkload>(hns::Operation::normalize),
      std::make_shared<hns::HnsWorkload>(hns::Operation::sum),
      std::make_shared<weights::WeightsWorkload>(),
      std::make_shared<hamming::HammingWorkload>(hamming::Metric::hamming),
      std::make_shared<hamming::HammingWorkload>(hamming::Metric::tanimoto),
      std::make_shared<min_distance::DistanceWorkload>(),
  };
  return table;
}

std::shared_ptr<const Workload> find_builtin(const std::string& name) {
  for (const auto& workload : builtin_workloads()) {
    if (workload->traits().name == name) return workload;
  }
  return nullptr;
}

}  // namespace hnstune
