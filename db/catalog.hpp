// Winners in memory, and the one rule that picks among them for the command line, the library and the service.
#pragma once

#include <functional>
#include <set>

#include "core/schedule.hpp"
#include "db/winners.hpp"

namespace hnstune {

enum class Match { exact, nearest_size, other_driver, similar_device, only_default };
std::string to_string(Match match);

struct Query {
  const DeviceInfo& device;
  std::string kernel;
  std::string hash;
  Shape shape;  ///< sizes that it leaves out match any
  Scenario scenario = Scenario::resident;

  // Where the caller knows the kernel.
  std::optional<Shape> complete;  ///< has every name of the work that is meant, and no other
  /// The plan to offer in place of a stored one; null for that itself.
  std::function<std::shared_ptr<const Plan>(const Plan& stored, const Shape& asked)> replan;
  std::optional<std::string> setup;

  [[nodiscard]] bool is_version_of(const Question& stored) const {
    return stored.hash == hash && (!setup || stored.holds_for(*setup));
  }
};

struct Answer {
  Match match = Match::only_default;
  Result result;  ///< has no timing at the default level
  Shape shape;    ///< the sizes asked for, completed by the result's
  std::string tuned_on;
};

/// An answer that shares what is stored, where an `Answer` copies it.
struct Choice {
  Match match = Match::only_default;
  std::shared_ptr<const Result> result;
  const Fallback* fallback = nullptr;  ///< of the result, if that answers in place of its winner
  std::shared_ptr<const Plan> plan;
  Shape shape;
  std::string checked_sizes;             ///< of that plan, as `shape_texts`
  Layout layout;                         ///< of the plan at that shape
  const DeviceInfo* tuned_on = nullptr;  ///< null for the default

  static Choice of_default(const Question& question, const Work& work, const Plan& plan, Layout layout);

  [[nodiscard]] Answer answer() const;
};

class Catalog {
 public:
  Catalog() = default;
  Catalog(const std::vector<DeviceInfo>& devices, std::vector<Entry> entries);

  [[nodiscard]] const std::map<std::string, DeviceInfo>& devices() const { return devices_; }
  [[nodiscard]] size_t winner_count() const { return winner_count_; }
  [[nodiscard]] std::vector<std::string> kernels() const;
  [[nodiscard]] std::vector<const Entry*> entries_of(const std::string& model) const;
  [[nodiscard]] std::vector<const Entry*> entries_of(const std::string& model, const std::string& kernel) const;
  /// The winner that the model, or else any, had last for the kernel, and the last of each other spec of that name.
  [[nodiscard]] std::vector<const Entry*> latest_entries(const std::string& model, const std::string& kernel) const;
  [[nodiscard]] std::set<std::string> current_hashes(const std::string& model, const std::string& kernel) const;
  /// Whether this question's stored winner has made way for that of a later setup.
  [[nodiscard]] bool has_superseded(const Question& question) const;

  /// The first safe default plan that was stored with any winner.
  [[nodiscard]] std::optional<Choice> stored_default(const Query& query) const;
  /// `Donors::winner`, or else the stored default.
  [[nodiscard]] std::optional<Answer> find(const Query& query) const;
  /// Whether a tuning saw the default fail on this model, or found it unsafe at this size.
  [[nodiscard]] bool distrusts_default(const Query& query, const Shape& shape) const;

 private:
  friend class Donors;

  /// Null for none.
  [[nodiscard]] const Winners* winners_of(const std::string& model, const std::string& kernel) const;

  size_t winner_count_ = 0;
  std::map<std::string, DeviceInfo> devices_;                                               ///< by model
  std::map<std::string, std::map<std::string, std::shared_ptr<const Winners>>> by_kernel_;  ///< and then by model
};

/// The devices whose winners of one kernel may answer for a device, the best first. The catalog must outlive it.
class Donors {
 public:
  Donors(const Catalog& catalog, const DeviceInfo& device, const std::string& kernel)
      : catalog_(catalog), own_(catalog.winners_of(device.model(), kernel)) {}

  /// The best match whose plan, or else one of whose fallbacks, is safe at that size and within the device's limits.
  /// The query is of the same device and kernel. Refuses a size name that the kernel lacks.
  [[nodiscard]] std::optional<Choice> winner(const Query& query) const;

 private:
  void rank_others(const Query& query) const;

  const Catalog& catalog_;
  const Winners* own_;
  /// Ranked only once the device's own winners do not answer, since a fleet may have thousands.
  mutable std::once_flag ranked_;
  mutable std::multimap<std::pair<Match, double>, std::pair<const DeviceInfo*, const Winners*>> others_;
};

/// Whether the spec file that a result came from is on this host.
bool has_spec(const Result& result);

/// All devices, with the winners of one kernel or of all.
Catalog load_catalog(const Database& database, const std::string& kernel = "");

}  // namespace hnstune
