// What `tune` prints: a line for each result as it comes and one table at the end, or all of it as JSON.
#pragma once

#include "api/tuning.hpp"
#include "cli/context.hpp"

namespace hnstune::cli {

class TuneOutput {
 public:
  TuneOutput(bool json, bool details) : json_(json), details_(details) {}

  void add(const Tuned& tuned, const DeviceInfo& device);
  void add_family(const std::vector<Result>& family, const DeviceInfo& device);
  void finish() const;

 private:
  [[nodiscard]] std::string table() const;

  bool json_, details_;
  std::vector<std::pair<Tuned, std::string>> answers_;  ///< with their devices' titles
  Json families_ = Json::array();
};

}  // namespace hnstune::cli
