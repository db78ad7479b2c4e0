// The choice of information sets.
#pragma once

#include "jobs/distance/bound.hpp"
#include "jobs/distance/systematic.hpp"

namespace hnstune::min_distance {

/// Information sets, each of which owns all of its columns but `deficiencies` of them.
struct Cover {
  size_t owners = 1;  ///< the most that a column has. With one, the sets own disjoint columns
  std::vector<Systematic> sets;
  std::vector<size_t> deficiencies;

  [[nodiscard]] Bound bound(size_t divisor) const { return {sets[0].rows(), divisor, owners, deficiencies}; }
};

/// Each set owns as many columns as any could without taking from the number of those before it.
Cover largest_cover(const Systematic& code, size_t owners);
/// The cover that proves `weight` soonest, or else that gets furthest in a time that anyone would wait.
Cover choose_cover(const Systematic& code, size_t divisor, size_t weight);
/// The sums that this takes if the code's columns are in general position; infinite where nobody would wait.
double hoped_sums(const Systematic& code, size_t divisor, size_t weight);

}  // namespace hnstune::min_distance
