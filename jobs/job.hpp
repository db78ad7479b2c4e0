// What a job on a user's data runs with, and what it tells of itself.
#pragma once

#include <any>

#include "opencl/workload.hpp"

namespace hnstune {

struct JobProgress {
  double done = 0;  ///< a share of the job
  double operations = 0;
  double seconds = 0;  ///< in computing and transfers, without the files
  /// What a checkpoint holds: the whole slices that are done, and their counts.
  uint64_t slices = 0;
  std::vector<uint64_t> counts;
  std::vector<std::string> warnings;
};

struct Engine {
  Session* session = nullptr;  ///< null for the host
  Config config;               ///< which the job may adapt to its data
  int output_fd = -1;
  std::function<void(const JobProgress&)> report;
  std::any& kept;  ///< what a job leaves for the worker's next one
};

/// Runs a small problem with the engine's configuration, and throws if the answer is wrong.
void self_test(const Engine& engine, const Workload& workload, const Shape& shape);

}  // namespace hnstune
