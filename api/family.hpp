// Sizes that are tuned together: their order, and the configurations that all of them are to meet.
#pragma once

#include "db/database.hpp"

namespace hnstune {

/// Each size meets every winner, so the work grows with the square of this.
constexpr size_t max_family_sizes = 64;

/// The middle one leads, and the nearest to it come next, so that each can start from a near one's results.
std::vector<Shape> in_tuning_order(std::vector<Shape> shapes);
/// The winners, and a few configurations that won nowhere but came close at several sizes.
std::vector<Config> family_field(const Database& database, const std::vector<Result>& family);
/// Whether each result already tells how the others' winners fare.
bool have_met(const std::vector<Result>& family);

}  // namespace hnstune
