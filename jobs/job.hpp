// What a job on a user's data runs with.
#pragma once

#include "opencl/workload.hpp"

namespace hnstune {

struct Engine {
  Session* session = nullptr;  ///< null for the host
  Config config;
};

struct JobTotals {
  double operations = 0;
  double seconds = 0;  ///< in computing and transfers, without the files
};

/// Tells the share of a job that is done.
using Progress = std::function<void(double)>;

/// Runs a small problem with the engine's configuration, and throws if the answer is wrong.
void self_test(const Engine& engine, const Workload& workload, const Shape& shape);

}  // namespace hnstune
