// The steps of a spec's run, or of its reference, as a plan.
#pragma once

#include "spec/argument.hpp"
#include "spec/source.hpp"

namespace hnstune::spec {

constexpr size_t max_listed_steps = 1024;
constexpr size_t max_nesting = 8;

/// What a spec's programs have in common.
struct BuildOptions {
  std::string kept;
  std::vector<std::filesystem::path> folders;  ///< the spec's and those of -I, whose headers go into the source
};

/// The tuned kernels, or those of the reference.
struct Kernel {
  struct Unit {
    SourceFile file;
    std::vector<std::string> macros;  ///< the parameters that it is built with
  };

  std::vector<Unit> units;  ///< one for each of the plan's programs
  Plan plan;                ///< the part that no configuration changes, with {NAME} for a parameter's value
  std::string implied;      ///< definitions that the spec's text alone does not tell, for the hash

  [[nodiscard]] Plan with_config(const Config& config) const;
};

/// `field` is the KernelSpecification or its ReferenceKernel. The plan's memory is what its steps may use.
Kernel read_kernel(const Field& field, const Document& document, const Arguments& arguments,
                   const BuildOptions& options);

/// Calls `visit` for each step, those within loops too.
template <class Steps, class Visit>
void for_each_step(Steps& steps, const Visit& visit) {
  for (auto& step : steps) {
    visit(step);
    for_each_step(step.steps, visit);
  }
}

}  // namespace hnstune::spec
