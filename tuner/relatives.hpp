// What the database knows of the same kernel on other devices, drivers and sizes.
#pragma once

#include "db/database.hpp"
#include "tuner/search/strategy.hpp"

namespace hnstune {

/// The few searches that are most like this one, likest first.
std::vector<Question> relatives_of(const Database& database, const Question& question);
Prior prior_from(const Database& database, const std::vector<Question>& relatives, const Space& space);

}  // namespace hnstune
