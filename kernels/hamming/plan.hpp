// The plans of the Hamming and Tanimoto kernels, and the layout of their data: the same for a tuning and for a job.
#pragma once

#include "core/plan.hpp"
#include "kernels/hamming/distance.hpp"

namespace hnstune::hamming {

struct Hit {
  uint32_t query, index, distance;
};

/// The bytes from one vector to the next: whole words of the configuration, and whole 64-bit words for the host.
size_t stride_for(const Config& config, int64_t bits);

/// Fills `distances`, query by query. Only for Hamming.
Plan all_distances_plan(const Config& config);

/// Lists in `hits` the pairs that are nearer than their query's entry in `limits`, and counts them in `found`. With a
/// `top` above zero, limits fall as the scan goes on, and the hits are a superset of the `top` nearest. The variable
/// `start` is the first vector to take, and `before` is added to an index to tell how many came earlier.
/// With `mutual`, which a plain unit lacks, `limits` goes on with one for each vector, and either may make a hit.
Plan near_pairs_plan(Metric metric, const Config& config, bool mutual);

}  // namespace hnstune::hamming
