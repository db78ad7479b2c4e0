#include "api/selection.hpp"

#include <fmt/ranges.h>

#include "core/text.hpp"
#include "kernels/table.hpp"
#include "spec/workload.hpp"

namespace hnstune {

std::optional<Scenario> Selection::chosen_scenario() const {
  return scenario.empty() ? std::nullopt : std::optional(parse_scenario(scenario));
}

Workloads Selection::workloads(const Notify& warn) const {
  Workloads found;
  const auto own = spec.empty() ? nullptr : load_spec(spec, warn);
  for (const std::string& name : kernels) {
    if (own && own->traits().name == name) continue;
    const auto workload = find_builtin(lower(name));
    if (!workload) {
      std::vector<std::string> known;
      for (const auto& builtin : builtin_workloads()) known.push_back(builtin->traits().name);
      refuse("There is no built-in kernel {}; choose from {}, or give --spec.", excerpt(name), fmt::join(known, ", "));
    }
    if (std::find(found.begin(), found.end(), workload) == found.end()) found.push_back(workload);
  }
  if (own) found.push_back(own);
  return found;
}

RowFilter::RowFilter(const Selection& selection, const Control& control)
    : selection_(selection), control_(control), given_(selection.spec.empty() ? nullptr : load_spec(selection.spec)) {}

bool RowFilter::is_given(const Question& question, const std::optional<Result>& result) const {
  return given_ && given_->traits().name == question.kernel && !(result && is_namesake(*result, *given_));
}

bool RowFilter::admits(const Question& question, const std::optional<Result>& result) const {
  const std::vector<std::string>& names = selection_.kernels;
  const bool named = std::any_of(names.begin(), names.end(), [&](const std::string& name) {
    const KernelRef kernel(name);
    return kernel.name == question.kernel && question.hash.starts_with(kernel.hash_start);
  });
  return (named || is_given(question, result) || (names.empty() && !given_)) &&
         selection_.chosen_scenario().value_or(question.scenario) == question.scenario &&
         overlay(question.shape, parse_shape(selection_.size)) == question.shape;
}

KernelRef RowFilter::kernel_of(const Question& question, const std::optional<Result>& result) const {
  if (is_given(question, result)) return KernelRef(given_);
  return result ? current_kernel(*result, control_.warn) : KernelRef(question.kernel);
}

std::shared_ptr<const Workload> load_spec(const std::string& path, const Notify& warn) {
  auto workload = std::make_shared<spec::SpecWorkload>(spec::read_spec(path));
  if (find_builtin(workload->traits().name))
    refuse("{}: the Name {} is a built-in kernel's; choose another.", path, workload->traits().name);
  for (const std::string& warning : workload->spec().document.warnings) {
    if (warn) warn(warning);
  }
  return workload;
}

KernelRef current_kernel(const Result& result, const Notify& warn) {
  KernelRef by_name(result.question.kernel);
  if (!has_spec(result)) return by_name;
  try {
    const auto workload = load_spec(result.spec);
    if (workload->traits().name == by_name.name) return KernelRef(workload);
  } catch (const Error& error) {
    warn(fmt::format("The results of {} count as stale. {}", by_name.name, error.what()));
    by_name.broken = true;
  }
  return by_name;
}

bool is_namesake(const Result& result, const Workload& workload) {
  std::error_code unreachable;
  const Question& stored = result.question;
  const Traits& traits = workload.traits();
  const bool stands_apart = stored.hash == traits.hash ? stored.setup != traits.setup : has_spec(result);
  return stands_apart && !traits.spec.empty() && !std::filesystem::equivalent(result.spec, traits.spec, unreachable);
}

}  // namespace hnstune
