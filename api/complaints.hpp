// What went wrong in a search, in words.
#pragma once

#include "core/control.hpp"
#include "tuner/search/policy.hpp"

namespace hnstune {

std::map<std::string, int64_t> count_outcomes(const Ledger& ledger);
/// `where` names the question and the device. The default's cause is the one that is quoted, if it was tried.
std::string why_no_winner(const Verdict& verdict, const Config& usual, const std::string& where);
/// Of wrong candidates, of a search in which most failed, and of drift.
void warn_of_search(const Verdict& verdict, const Result& result, const Notify& warn);

}  // namespace hnstune
