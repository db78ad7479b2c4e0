// One C99 header with every device's winners, the lookup and all that it takes to run a plan.
#pragma once

#include "core/control.hpp"
#include "db/export.hpp"

namespace hnstune::standalone {

constexpr const char* header_name = "hnstune_tuned.h";

/// What only the code of a built-in kernel knows.
struct BuiltIn {
  std::string source;
  /// Each set of names that its sizes can have, with the most that each takes. Any winner answers for all of them.
  std::vector<Shape> limits;
  std::function<Plan(const Config& config, const Shape& shape)> plan;
};

/// `built_ins` are by name. Warns of each plan that it can offer only at its tuned size.
std::string write_header(const std::vector<DeviceResults>& devices, const std::map<std::string, BuiltIn>& built_ins,
                         const Notify& warn);

}  // namespace hnstune::standalone
