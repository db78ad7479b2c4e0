#include "api/lookup.hpp"

#include <fmt/ranges.h>

#include "core/error.hpp"
#include "kernels/pairs/pairs.hpp"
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

Lookup::Lookup(const Catalog& catalog, const DeviceInfo& device, const KernelRef& kernel, std::string hash)
    : catalog_(catalog),
      device_(device),
      name_(kernel.name),
      hash_(std::move(hash)),
      workload_(kernel.workload ? on_device(kernel.workload, device) : nullptr),
      donors_(catalog, device, name_) {}

std::unique_ptr<Lookup> Lookup::of(const Catalog& catalog, const DeviceInfo& device, const KernelRef& kernel) {
  const std::set<std::string> hashes = kernel.hashes(catalog, device);
  if (hashes.size() > 1) {
    refuse("Several specs have the name {0}; ask for {0}@{1}, or give each spec a Name of its own.", kernel.name,
           fmt::join(hashes, " or " + kernel.name + "@"));
  }
  return hashes.empty() ? nullptr : std::make_unique<Lookup>(catalog, device, kernel, *hashes.begin());
}

Query Lookup::query_for(const Shape& shape, Scenario scenario) const {
  Query query{device_, name_, hash_, shape, scenario};
  if (!workload_) return query;
  query.setup = workload_->traits().setup;
  query.complete = workload_->shapes(device_, shape).front();
  query.replan = [this](const Plan& stored, const Shape& asked) { return replan(stored, asked); };
  return query;
}

std::shared_ptr<const Plan> Lookup::replan(const Plan& stored, const Shape& shape) const {
  if (!workload_->traits().right_at_every_size)
    return stored.steps.empty() ? std::make_shared<const Plan>(replanned(stored, *workload_, shape)) : nullptr;
  std::string names;
  for (const auto& size : shape) names.append(size.first) += ',';
  const std::lock_guard lock(planning_);
  std::shared_ptr<const Plan>& plan = plans_[names][stored.config];
  if (!plan) plan = std::make_shared<const Plan>(workload_->plan(stored.config, shape));
  return plan;
}

std::optional<Choice> Lookup::winner(const Shape& shape, Scenario scenario) const {
  return donors_.winner(query_for(shape, scenario));
}

std::optional<Choice> Lookup::choose(const Shape& shape, Scenario scenario) const {
  const Query query = query_for(shape, scenario);
  if (auto choice = donors_.winner(query)) return choice;
  if (!query.complete) return catalog_.stored_default(query);

  const Workload& workload = *workload_;
  const Shape& complete = *query.complete;
  const Config config = workload.default_config(device_, complete);
  const Plan plan = workload.plan(scenario == Scenario::resident ? config : with_transfers(workload, config), complete);
  auto layout = layout_if_safe(plan, complete, device_);
  if (!layout) return std::nullopt;
  if (!workload.traits().right_at_every_size && catalog_.distrusts_default(query, complete)) return std::nullopt;
  return Choice::of_default(question_for(device_, workload, complete, scenario), workload.work(complete), plan,
                            std::move(*layout));
}

std::optional<Answer> look_up(const Catalog& catalog, const DeviceInfo& device, const KernelRef& kernel,
                              const Shape& shape, Scenario scenario) {
  const auto lookup = Lookup::of(catalog, device, kernel);
  const auto choice = lookup ? lookup->choose(shape, scenario) : std::nullopt;
  return choice ? std::optional(choice->answer()) : std::nullopt;
}

std::vector<Answer> look_up_all(const Catalog& catalog, const DeviceInfo& device, const KernelRef& kernel,
                                const Shape& shape, std::optional<Scenario> scenario) {
  std::vector<Answer> answers;
  for (const std::string& hash : kernel.hashes(catalog, device)) {
    const Lookup lookup(catalog, device, kernel, hash);
    std::set<Shape> shapes;
    if (shape.empty()) {
      for (const Entry* entry : catalog.entries_of(device.model(), kernel.name)) {
        if (entry->question.hash == hash && kernel.admits_setup(entry->question)) shapes.insert(entry->question.shape);
      }
    }
    if (shapes.empty()) shapes.insert(shape);
    for (const Shape& asked : shapes) {
      for (const auto& choice : {lookup.choose(asked, scenario.value_or(Scenario::resident)),
                                 scenario ? std::nullopt : lookup.winner(asked, Scenario::roundtrip)}) {
        if (choice) answers.push_back(choice->answer());
      }
    }
  }
  return answers;
}

Result with_steps(Result result, const Workload& workload) {
  for (Plan* plan : {&result.plan, &result.default_plan}) *plan = replanned(*plan, workload, result.question.shape);
  return result;
}

void each_current_winner(const Catalog& catalog, const DeviceInfo& device,
                         const std::function<KernelRef(const Result&)>& kernel_of,
                         const std::function<void(Result, const KernelRef&)>& visit) {
  // Each spec is read once, however many sizes it has. Nothing for a version that is stale.
  std::map<std::array<std::string, 3>, std::optional<KernelRef>> current;
  for (const Entry* entry : catalog.entries_of(device.model())) {
    Result result = entry->result();
    if (result.revoked) continue;
    const Question& question = entry->question;
    const auto [known, added] = current.try_emplace({question.kernel, question.version(), result.spec});
    std::optional<KernelRef>& kernel = known->second;
    if (added) {
      kernel = kernel_of(result);
      if (kernel->workload) kernel->workload = on_device(kernel->workload, device);
      if (!kernel->is_current(question, catalog, device)) kernel.reset();
    }
    if (kernel) visit(std::move(result), *kernel);
  }
}

DeviceResults results_for_export(const Catalog& catalog, const DeviceInfo& device,
                                 const std::function<KernelRef(const Result&)>& kernel_of) {
  DeviceResults results{device, {}, {}};
  each_current_winner(catalog, device, kernel_of, [&](Result result, const KernelRef& kernel) {
    auto& list = result.question.driver == device.driver ? results.current : results.other_drivers;
    list.push_back(kernel.workload ? with_steps(std::move(result), *kernel.workload) : std::move(result));
  });
  // So that the same winners give the same file, whichever trials have been made since.
  std::erase_if(results.device.units, [&](const auto& unit) {
    const auto needs_it = [&](const Result& result) { return special_unit_of(result.plan) == unit.first; };
    return unit.second != "ok" || std::ranges::none_of(results.current, needs_it);
  });
  return results;
}

}  // namespace hnstune
