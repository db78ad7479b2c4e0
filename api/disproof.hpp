// What a wrong result means for the winners that are stored already.
#pragma once

#include "db/database.hpp"

namespace hnstune {

/// Withdraws these configurations wherever they are the winner or the default of this program at this size, whatever
/// data they had passed on. One that is wrong when resident is so in a round trip too.
void withdraw(const Database& database, const Question& question, const std::vector<Config>& wrong);

/// Limits each stored plan of this program to its checked sizes, if a tuning found it wrong at a size that it admits.
void confine_disproved(const Database& database, const Question& tuned);

}  // namespace hnstune
