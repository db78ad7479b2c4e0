#include "api/lookup.hpp"

#include <fmt/ranges.h>

#include "core/error.hpp"
#include "kernels/table.hpp"

namespace hnstune {
namespace {

/// A built-in kernel's plan depends on which sizes are named. A user's holds what its tuning found out.
Plan replanned(const Plan& stored, const Workload& workload, const Shape& shape) {
  const bool built_in = workload.traits().right_at_every_size;
  if (!built_in && !stored.steps.empty()) return stored;
  Plan plan = workload.plan(stored.config, shape);
  if (!built_in) plan.local_bytes = stored.local_bytes;
  return plan;
}

std::optional<Answer> look_up_hash(const Catalog& catalog, const DeviceInfo& device, const KernelRef& kernel,
                                   const std::string& hash, const Shape& shape, Scenario scenario) {
  Query query{device, kernel.name, hash, shape, scenario};
  if (!kernel.workload) return catalog.find(query);
  const Workload& workload = *kernel.workload;
  const Shape complete = workload.shapes(device, shape).front();
  query.complete = complete;
  query.replan = [&](const Plan& stored, const Shape& asked) { return replanned(stored, workload, asked); };
  if (auto answer = catalog.find(query); answer && answer->match != Match::only_default) return answer;

  const Config config = workload.default_config(device, complete);
  const Plan plan = workload.plan(scenario == Scenario::resident ? config : with_transfers(workload, config), complete);
  if (!broken_limit(plan, complete, device).empty()) return std::nullopt;
  if (!workload.traits().right_at_every_size && catalog.distrusts_default(query, complete)) return std::nullopt;
  return Answer{Match::only_default,
                {question_for(device, workload, complete, scenario), workload.work(complete), plan, plan},
                complete,
                ""};
}

}  // namespace

KernelRef::KernelRef(const std::string& text) : name(text.substr(0, text.find('@'))), workload(find_builtin(name)) {
  if (name.size() < text.size()) hash_start = text.substr(name.size() + 1);
}

std::set<std::string> KernelRef::hashes(const Catalog& catalog, const DeviceInfo& device) const {
  if (broken) return {};
  if (workload) return {workload->traits().hash};
  std::set<std::string> found = catalog.current_hashes(device.model(), name);
  std::erase_if(found, [&](const std::string& hash) { return !hash.starts_with(hash_start); });
  return found;
}

std::optional<Answer> look_up(const Catalog& catalog, const DeviceInfo& device, const KernelRef& kernel,
                              const Shape& shape, Scenario scenario) {
  const std::set<std::string> hashes = kernel.hashes(catalog, device);
  if (hashes.size() > 1) {
    refuse("Several specs have the name {0}; ask for {0}@{1}, or give each spec a Name of its own.", kernel.name,
           fmt::join(hashes, " or " + kernel.name + "@"));
  }
  return hashes.empty() ? std::nullopt : look_up_hash(catalog, device, kernel, *hashes.begin(), shape, scenario);
}

std::vector<Answer> look_up_all(const Catalog& catalog, const DeviceInfo& device, const KernelRef& kernel,
                                const Shape& shape, std::optional<Scenario> scenario) {
  std::vector<Answer> answers;
  for (const std::string& hash : kernel.hashes(catalog, device)) {
    std::set<Shape> shapes;
    for (const Entry* entry : catalog.entries_of(device.model())) {
      if (shape.empty() && entry->question.kernel == kernel.name && entry->question.hash == hash)
        shapes.insert(entry->question.shape);
    }
    if (shapes.empty()) shapes.insert(shape);
    for (const Shape& asked : shapes) {
      for (const Scenario each : {Scenario::resident, Scenario::roundtrip}) {
        if (scenario.value_or(each) != each) continue;
        const auto answer = look_up_hash(catalog, device, kernel, hash, asked, each);
        if (answer && (scenario || each == Scenario::resident || answer->match != Match::only_default))
          answers.push_back(*answer);
      }
    }
  }
  return answers;
}

Result with_steps(Result result, const Workload& workload) {
  for (Plan* plan : {&result.plan, &result.default_plan}) *plan = replanned(*plan, workload, result.question.shape);
  return result;
}

DeviceResults results_for_export(const Catalog& catalog, const DeviceInfo& device,
                                 const std::function<KernelRef(const Result&)>& kernel_of) {
  DeviceResults results{device, {}, {}};
  for (const Entry* entry : catalog.entries_of(device.model())) {
    const Result result = entry->result();
    if (result.revoked) continue;
    const KernelRef kernel = kernel_of(result);
    if (!kernel.hashes(catalog, device).contains(result.question.hash)) continue;
    (result.question.driver == device.driver ? results.current : results.other_drivers)
        .push_back(kernel.workload ? with_steps(result, *kernel.workload) : result);
  }
  return results;
}

}  // namespace hnstune
