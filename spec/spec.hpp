// The kernel's part of a T1 file, in the dialect of KTT or of Kernel Tuner.
#pragma once

#include "opencl/workload.hpp"
#include "spec/launches.hpp"

namespace hnstune::spec {

enum class Hash { computed, skipped };

struct Spec {
  Document document;
  Arguments arguments;
  Kernel kernel;
  std::optional<Kernel> reference;
  std::vector<Shape> check_sizes;
  std::vector<Value> buffer_flags;
  Rule operations = "1", bytes;
  std::map<std::string, Rule> arithmetic;  ///< operations by type
  std::string unit = "runs";
  Traits traits;
};

/// Reads the file and all that it names. Refuses a kernel that is not OpenCL.
Spec read_spec(const std::filesystem::path& path, const DeviceInfo* device = nullptr, Hash hash = Hash::computed);
/// Refuses a size for which a data file is missing.
void require_files(const Spec& spec, const Shape& shape);

}  // namespace hnstune::spec
