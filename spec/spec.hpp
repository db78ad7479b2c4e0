// The kernel's part of a T1 file, in the dialect of KTT or of Kernel Tuner.
#pragma once

#include "opencl/workload.hpp"
#include "spec/argument.hpp"
#include "spec/source.hpp"

namespace hnstune::spec {

/// The tuned kernel, or the reference.
struct Kernel {
  SourceFile file;
  Plan plan;                        ///< the part that no configuration changes
  std::vector<std::string> macros;  ///< the parameters that it is built with
  std::string implied;              ///< definitions that the spec's text alone does not tell, for the hash

  [[nodiscard]] Plan with_config(const Config& config) const;
};

struct Spec {
  Document document;
  std::vector<Argument> arguments;
  Kernel kernel;
  std::optional<Kernel> reference;
  std::vector<Shape> check_sizes;
  std::vector<Value> buffer_flags;
  Rule operations = "1", bytes = "0";
  std::string unit = "runs";
  Traits traits;
};

/// Reads the file and all that it names. Refuses a kernel that is not OpenCL.
Spec read_spec(const std::filesystem::path& path);

}  // namespace hnstune::spec
