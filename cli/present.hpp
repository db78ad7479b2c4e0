// Results and measurements in words, for the terminal and the report.
#pragma once

#include "core/device_info.hpp"
#include "core/result.hpp"

namespace hnstune::cli {

/// Labels, and what stands beside them.
using Facts = std::vector<std::pair<std::string, std::string>>;

std::string rate_text(double rate, const std::string& unit);
std::string byte_rate(double rate);
/// Digits count as numbers, so long2 comes before long16.
bool natural_less(const std::string& a, const std::string& b);
std::vector<std::string> natural_keys(const std::map<std::string, double>& entries);

Facts device_facts(const DeviceInfo& device);
/// The winner, its rate and how far to trust it.
Facts result_facts(const Result& result);
/// What each parameter was worth, and the rates of the workload's baselines.
Facts worth_facts(const Result& result);

/// Indented, with aligned columns and long lines folded.
std::string facts_text(const Facts& facts);

}  // namespace hnstune::cli
