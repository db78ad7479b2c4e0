// Which kernels, sizes and stored rows a command is about.
#pragma once

#include "api/lookup.hpp"
#include "core/control.hpp"

namespace hnstune {

using Workloads = std::vector<std::shared_ptr<const Workload>>;

struct Selection {
  std::string device = "0", spec, size, scenario;
  std::vector<std::string> kernels;

  [[nodiscard]] std::optional<Scenario> chosen_scenario() const;
  /// The built-in kernels named, then the spec's.
  [[nodiscard]] Workloads workloads(const Notify& warn) const;
};

/// A selection, held against stored rows.
class RowFilter {
 public:
  RowFilter(const Selection& selection, const Control& control);

  /// `result` is the question's winner, if it has one.
  [[nodiscard]] bool admits(const Question& question, const std::optional<Result>& result) const;
  /// The kernel that a row is of, as it is now: the selection's spec, or else the one that the result names.
  [[nodiscard]] KernelRef kernel_of(const Question& question, const std::optional<Result>& result) const;

 private:
  [[nodiscard]] bool is_given(const Question& question, const std::optional<Result>& result) const;

  const Selection& selection_;
  const Control& control_;
  std::shared_ptr<const Workload> given_;
};

std::shared_ptr<const Workload> load_spec(const std::string& path, const Notify& warn = {});
/// A result's kernel as it is now: a user's is read again from its spec, if that is still there.
KernelRef current_kernel(const Result& result, const Notify& warn);
/// Whether a result of the workload's name comes from another spec: one that is still there, or another setup.
bool is_namesake(const Result& result, const Workload& workload);

}  // namespace hnstune
