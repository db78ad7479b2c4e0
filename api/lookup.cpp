#include "api/lookup.hpp"

#include <set>

#include "kernels/table.hpp"

namespace hnstune {

KernelRef::KernelRef(std::string name) : name(std::move(name)), workload(find_builtin(this->name)) {}

std::string KernelRef::hash(const Catalog& catalog, const DeviceInfo& device) const {
  return broken ? "none" : workload ? workload->traits().hash : catalog.latest_hash(device.model(), name);
}

std::optional<Answer> look_up(const Catalog& catalog, const DeviceInfo& device, const KernelRef& kernel,
                              const Shape& shape, Scenario scenario) {
  const std::optional<Shape> complete =
      kernel.workload ? std::optional(kernel.workload->shapes(device, shape).front()) : std::nullopt;
  auto answer = catalog.find({device, kernel.name, kernel.hash(catalog, device), shape, scenario});
  if (!complete || (answer && answer->match != Match::only_default)) return answer;
  const Workload& workload = *kernel.workload;
  const Config config = workload.default_config(device, *complete);
  const Plan plan = workload.plan(scenario == Scenario::resident ? config : with_transfers(workload, config));
  if (!broken_limit(plan, *complete, device).empty()) return std::nullopt;
  const Question question{device.model(), device.driver, kernel.name, workload.traits().hash, *complete, scenario};
  return Answer{Match::only_default, {question, workload.work(*complete), plan, plan}, *complete, ""};
}

std::vector<Answer> look_up_all(const Catalog& catalog, const DeviceInfo& device, const KernelRef& kernel,
                                const Shape& shape, std::optional<Scenario> scenario) {
  std::set<Shape> shapes;
  const std::string hash = kernel.hash(catalog, device);
  for (const Entry* entry : catalog.entries_of(device.model())) {
    if (shape.empty() && entry->question.kernel == kernel.name && entry->question.hash == hash)
      shapes.insert(entry->question.shape);
  }
  if (shapes.empty()) shapes.insert(shape);
  std::vector<Answer> answers;
  for (const Shape& asked : shapes) {
    for (const Scenario each : {Scenario::resident, Scenario::roundtrip}) {
      const auto answer =
          scenario.value_or(each) == each ? look_up(catalog, device, kernel, asked, each) : std::nullopt;
      if (answer && (scenario || each == Scenario::resident || answer->match != Match::only_default))
        answers.push_back(*answer);
    }
  }
  return answers;
}

DeviceResults results_for_export(const Catalog& catalog, const DeviceInfo& device,
                                 const std::function<KernelRef(const Result&)>& kernel_of) {
  DeviceResults results{device, {}, {}};
  for (const Entry* entry : catalog.entries_of(device.model())) {
    const Result result = entry->result();
    if (result.revoked || result.question.hash != kernel_of(result).hash(catalog, device)) continue;
    (result.question.driver == device.driver ? results.current : results.other_drivers).push_back(result);
  }
  return results;
}

}  // namespace hnstune
