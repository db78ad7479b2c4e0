#include "jobs/distance/bound.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/shape.hpp"

namespace hnstune::min_distance {

Bound::Bound(size_t dimension, size_t divisor, size_t owners, std::vector<size_t> deficiencies)
    : dimension_(dimension),
      divisor_(divisor),
      owners_(owners),
      deficiencies_(std::move(deficiencies)),
      levels_(deficiencies_.size()),
      sums_{1} {
  for (size_t rows = 1; rows <= dimension && sums_.back() < most_sums; ++rows)
    sums_.push_back(sums_.back() * static_cast<double>(dimension - rows + 1) / static_cast<double>(rows));
}

size_t Bound::weight() const {
  size_t total = 0;
  for (size_t set = 0; set < levels_.size(); ++set) {
    if (levels_[set] == dimension_) return unbounded;
    total += std::max(levels_[set] + 1, deficiencies_[set]) - deficiencies_[set];
  }
  return round_up(ceil_div(total, owners_), divisor_);
}

Bound::Step Bound::next() const {
  Step cheapest;
  double least = INFINITY;
  for (size_t set = 0; set < levels_.size(); ++set) {
    // A deficient set adds nothing until its sums have as many rows as it lacks.
    const size_t first = levels_[set] + 1;
    const size_t last = std::max(first, deficiencies_[set]);
    if (last >= sums_.size()) continue;
    const double cost = std::accumulate(&sums_[first], &sums_[last] + 1, 0.0);
    if (cost >= least) continue;
    least = cost;
    cheapest = {set, first, sums_[first]};
  }
  return cheapest;
}

Bound::Forecast Bound::forecast(size_t wanted, double longest) const {
  Bound later = *this;
  Forecast reached{std::min(weight(), wanted), 0};
  for (double sums = 0; reached.weight < wanted;) {
    const Step step = later.next();
    if (step.sums >= longest) break;
    ++later.levels_[step.set];
    sums += step.sums;
    if (later.weight() > reached.weight) reached = {std::min(later.weight(), wanted), sums};
  }
  return reached;
}

}  // namespace hnstune::min_distance
