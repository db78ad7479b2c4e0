// HNS arithmetic on files, block by block.
#pragma once

#include "jobs/hns/files.hpp"
#include "jobs/job.hpp"

namespace hnstune::hns {

struct Job {
  static constexpr const char* name = "hns";

  Operation operation = Operation::add;
  std::string a, b;  ///< files, but for `scale` b is the factor
  Format format = Format::text;
};

/// Throws on the first element that is invalid or overflows. Warns of title lines that were passed over.
JobProgress run_job(const Job& job, Engine& engine);

}  // namespace hnstune::hns
