// Winners in memory, and the one rule that picks among them for the command line, the library and the service.
#pragma once

#include "db/database.hpp"

namespace hnstune {

enum class Match { exact, nearest_size, other_driver, similar_device, only_default };
std::string to_string(Match match);

struct Query {
  DeviceInfo device;
  std::string kernel;
  std::string hash;  ///< of the caller's kernel; empty for the one tuned last
  Shape shape;       ///< sizes that it leaves out match any
  Scenario scenario = Scenario::resident;
};

struct Answer {
  Match match = Match::only_default;
  Result result;  ///< has no timing at the default level
  Shape shape;    ///< the sizes asked for, completed by the result's
  std::string tuned_on;
};

class Catalog {
 public:
  Catalog() = default;
  Catalog(const std::vector<DeviceInfo>& devices, std::vector<Entry> entries);

  [[nodiscard]] const std::map<std::string, DeviceInfo>& devices() const { return devices_; }
  [[nodiscard]] std::vector<const Entry*> entries_of(const std::string& model) const;
  /// The hash under which the model, or else any, was last tuned for the kernel.
  [[nodiscard]] std::string latest_hash(const std::string& model, const std::string& kernel) const;

  /// The best match whose plan breaks none of the device's limits at that size. Failing that, the default plan that
  /// was stored with any winner of the kernel.
  [[nodiscard]] std::optional<Answer> find(const Query& query) const;

 private:
  std::map<std::string, DeviceInfo> devices_;                                   ///< by model
  std::map<std::string, std::map<std::string, std::vector<Entry>>> by_kernel_;  ///< and then by model
};

/// All devices, with the winners of one kernel or of all.
Catalog load_catalog(const Database& database, const std::string& kernel = "");

}  // namespace hnstune
