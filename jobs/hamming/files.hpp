// The files of a search, opened and checked against each other.
#pragma once

#include "formats/vector_file.hpp"
#include "jobs/hamming/job.hpp"

namespace hnstune::hamming {

struct Files {
  /// Refuses files or options that do not go together.
  explicit Files(const Job& job);

  std::unique_ptr<VectorFile> set;
  /// With no file of queries, a second reader of the set.
  std::unique_ptr<VectorFile> queries;
  int64_t bits = 0;
  uint64_t top = 0;  ///< the job's, cut down where the set is known to be smaller
  std::vector<std::string> notes;
};

}  // namespace hnstune::hamming
