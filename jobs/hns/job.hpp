// HNS arithmetic on files, block by block.
#pragma once

#include "jobs/hns/files.hpp"
#include "jobs/job.hpp"

namespace hnstune::hns {

struct Job {
  Operation operation = Operation::add;
  std::string a, b;  ///< files, but for `scale` b is the factor
  Format format = Format::text;
};

/// Throws on the first element that is invalid or overflows. `warn` hears of title lines that were passed over.
JobTotals run_job(const Job& job, const Engine& engine, int output_fd, const Progress& progress,
                  const std::function<void(const std::string&)>& warn);

}  // namespace hnstune::hns
