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
  /// Of a search for light words: where it goes on, how many it has examined, and the rows of the lightest.
  uint64_t position = 0, examined = 0;
  std::vector<uint32_t> lightest;
  std::vector<std::string> warnings;
};

/// One of several equal parts of a job.
struct Share {
  uint64_t index = 0, count = 1;

  /// Where its part of so many items starts and ends.
  [[nodiscard]] std::pair<uint64_t, uint64_t> of(uint64_t items) const {
    return {__uint128_t{items} * index / count, __uint128_t{items} * (index + 1) / count};
  }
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
