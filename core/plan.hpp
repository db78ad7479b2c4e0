// How to build and launch a kernel, as plain data that needs no workload to be used.
#pragma once

#include "core/device_info.hpp"
#include "core/shape.hpp"

namespace hnstune {

/// A rule is an expression over the names of the configuration and of the problem's shape.
using Rule = std::string;

struct Plan {
  Config config;
  std::string entry;                         ///< the kernel function
  std::string options;                       ///< build options that hold at every size
  std::map<std::string, Rule> size_defines;  ///< further -D options, which depend on the size
  std::vector<Rule> global;                  ///< rounded up to a multiple of the local size
  std::vector<Rule> local;                   ///< empty for the driver's choice
  Rule local_bytes = "0", constant_bytes = "0";
  std::vector<Rule> conditions;  ///< must hold of the size
  std::vector<std::string> extensions;
  bool needs_int64 = false;
  std::string buffers = "plain";  ///< the name of a transfer strategy
  bool in_place = false;
};

/// A plan, worked out for one size.
struct Launch {
  std::string options;
  std::vector<int64_t> global, local;
  int64_t local_bytes = 0, constant_bytes = 0;
};

/// Throws where a rule cannot be worked out or a condition fails.
Launch resolve(const Plan& plan, const Shape& shape);
/// The limit of the device or of the plan that this size would break; empty if there is none.
std::string broken_limit(const Plan& plan, const Shape& shape, const DeviceInfo& device);

}  // namespace hnstune
