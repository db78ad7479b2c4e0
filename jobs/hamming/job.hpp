// Hamming search on files: the set streams through the device in blocks, once for each batch of queries.
#pragma once

#include "formats/vector_file.hpp"
#include "jobs/job.hpp"

namespace hnstune::hamming {

constexpr uint64_t max_top = 1 << 24;

enum class Format { text, json, npy, npz };

struct Job {
  static constexpr const char* name = "hamming";

  FileName vectors;
  FileName queries;  ///< with no path for the set against itself
  Reading reading;
  uint64_t top = 0;     ///< zero for no limit
  int64_t radius = -1;  ///< negative for no limit
  bool ids = false;
  Format format = Format::text;
};

/// The job's size, for choosing a configuration. Refuses files that do not go together.
Shape shape_of(const Job& job);
/// Writes "query index distance" by query, and within it by distance for `top` and by index otherwise.
JobProgress run_job(const Job& job, Engine& engine);

}  // namespace hnstune::hamming
