// Examines sums of a number of rows of a user's code, for the lightest.
#pragma once

#include "jobs/distance/systematic.hpp"
#include "jobs/job.hpp"

namespace hnstune::min_distance {

struct Job {
  static constexpr const char* name = "distance";

  Systematic code;
  size_t rows = 1;
  uint64_t first = 0, end = 0;  ///< it takes the blocks that start at these positions of `Sums`
  size_t below = 0;             ///< only lighter words are of interest
  size_t enough = 0;            ///< a word as light as this ends the job
};

/// How many 64-bit words of a sum nearly always show that it is too heavy.
size_t sieve_words(const Job& job);
/// Reports about ten times a second. Throws if a launch has not examined all of its sums.
JobProgress run_job(const Job& job, Engine& engine);

}  // namespace hnstune::min_distance
