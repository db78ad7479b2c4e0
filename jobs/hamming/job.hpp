// Hamming and Tanimoto search on files: the set streams through the device in blocks, once for each batch of queries.
#pragma once

#include "formats/vector_file.hpp"
#include "jobs/job.hpp"
#include "kernels/hamming/distance.hpp"

namespace hnstune::hamming {

constexpr uint64_t max_top = 1 << 24;

enum class Format { text, json, npy, npz };
/// By the name of the output, if it has one.
Format format_for(const std::string& name, bool json);

struct Job {
  static constexpr const char* name = "hamming";

  FileName vectors;
  FileName queries;  ///< with no path for the set against itself
  Reading reading;
  Metric metric = Metric::hamming;
  uint64_t top = 0;       ///< zero for no limit
  int64_t radius = -1;    ///< negative for no limit
  double threshold = -1;  ///< likewise
  bool ids = false;
  Format format = Format::text;
  int64_t tuned_bits = 0;  ///< that the engine's configuration was chosen for
  /// The set stays for the worker's later jobs, which each write to their `output`. With none, it is only loaded.
  bool stays = false;
  std::string output;
};

/// The job's size, for choosing a configuration. Refuses files or options that do not go together.
Shape shape_of(const Job& job);
/// Writes the results by query, and within it the nearest first; or by index for a Hamming search without `top`.
JobProgress run_job(const Job& job, Engine& engine);

}  // namespace hnstune::hamming
