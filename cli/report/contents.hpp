// What the report shows, read from the database. Of a search's trials it keeps only what its figures need.
#pragma once

#include "api/lookup.hpp"

namespace hnstune::cli {

/// A trial that the chart of the progress draws.
struct Dot {
  int64_t number = 0;  ///< from 1
  double seconds = 0;
  std::string settings;
};

struct Searched {
  Question question;
  std::optional<Result> result;
  std::string staleness;  ///< why it is no current winner

  int64_t trial_count = 0, failure_count = 0;
  std::vector<Dot> dots;        ///< an even sample of the valid trials, and each that was the fastest so far
  std::vector<Trial> failures;  ///< the first few
  std::vector<std::string> grid;
  std::map<std::pair<Value, Value>, double>
      grid_seconds;                           ///< the least for each pair of values; infinite if all failed
  std::map<Config, Trial> winners_of_others;  ///< the last trial of each that was tried here

  [[nodiscard]] bool is_current() const { return staleness.empty(); }
};

struct DeviceReport {
  DeviceInfo device;
  std::optional<Measured> measured;
  std::vector<Searched> searches;  ///< by kernel, size and scenario
};

using KernelOf = std::function<KernelRef(const Result&)>;

std::vector<DeviceReport> gather_reports(const Database& database, const std::vector<DeviceInfo>& devices,
                                         const KernelOf& kernel_of);

}  // namespace hnstune::cli
