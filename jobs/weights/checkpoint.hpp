// The slices that a run has counted, kept in a file so that a kill loses a few seconds at most.
#pragma once

#include <filesystem>

#include "jobs/shards.hpp"
#include "jobs/weights/shard_file.hpp"

namespace hnstune::weights {

class Checkpoint {
 public:
  /// Resumes from the file, if there is one. Refuses one of another job.
  Checkpoint(std::filesystem::path path, const Enumeration& plan, const Control& control);

  [[nodiscard]] uint64_t next_slice() const { return plan_.first_slice + slices_; }
  /// With the counts of earlier runs.
  [[nodiscard]] Counts plus(Counts counts) const;
  /// Takes what this run has counted so far, and writes it if that is due.
  void save(uint64_t slices, const Counts& counts);
  void remove() const { file_.remove(); }

 private:
  const Enumeration& plan_;
  uint64_t slices_ = 0;
  Counts counts_;
  CheckpointFile file_;
};

}  // namespace hnstune::weights
