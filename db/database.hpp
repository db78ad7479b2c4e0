// What hnstune stores and reads back.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/device_info.hpp"
#include "core/measured.hpp"
#include "core/result.hpp"
#include "db/sqlite.hpp"

namespace hnstune {

/// A stored winner, whose JSON is parsed only if it is wanted.
struct Entry {
  Question question;
  int64_t finished = 0;
  std::string json;
  bool exported = false;                 ///< so it was current when its file was written
  std::shared_ptr<const Result> parsed;  ///< in place of `json`

  [[nodiscard]] Result result() const;
};

/// An empty member matches everything.
struct Filter {
  std::string model, kernel;
};

class Database {
 public:
  /// Creates the file and its folder if need be.
  static Database for_writing(const std::filesystem::path& path);
  /// A missing file reads as an empty database, and is not created.
  static Database for_reading(const std::filesystem::path& path);
  /// Refuses a file that hnstune has never written to.
  static Database existing(const std::filesystem::path& path);

  /// Empty for what stands in for a missing file.
  [[nodiscard]] const std::filesystem::path& path() const { return connection_.path(); }

  void save_probe(const std::string& host, const std::vector<Snapshot>& snapshots) const;
  [[nodiscard]] std::vector<Snapshot> probe(const std::string& host) const;
  /// By name, then model. With `name`, those whose name holds it or whose model it is.
  [[nodiscard]] std::vector<DeviceInfo> devices(const std::string& name = "") const;

  void save_measured(const DeviceInfo& device, const Measured& measured) const;
  [[nodiscard]] std::optional<Measured> measured(const DeviceInfo& device) const;

  /// Returns the new run's id.
  [[nodiscard]] std::string start_run(const Instance& instance) const;
  /// Commits the trial under the run, and gives it its key.
  void add_trial(const std::string& run, const Question& question, Trial& trial) const;
  [[nodiscard]] std::vector<Question> questions(const Filter& filter) const;
  /// Oldest first.
  [[nodiscard]] std::vector<Trial> trials(const Question& question) const;
  /// The same one by one, at eight bytes of memory each. No lock is held while `visit` runs, so it may wait for as long
  /// as it likes; trials that are stored meanwhile are left out. Several threads may call this at once.
  void each_trial(const Question& question, const std::function<void(const Trial&)>& visit) const;

  void save_result(const Result& result) const;
  /// Makes the question's winner the latest of its kernel, as if it had just been stored.
  void renew(const Question& question) const;
  /// Changes a stored winner. A merge takes it as new, but it does not become the latest of its kernel.
  void amend(const Result& result) const;
  /// The same for a change that makes the winner no newer in a merge, such as its share of a ceiling.
  void restate(const Result& result) const;
  [[nodiscard]] std::optional<Result> result(const Question& question) const;
  /// Without the winners whose size was tuned again with another setup.
  [[nodiscard]] std::vector<Entry> entries(const Filter& filter) const;
  /// Changes when a winner or a device does.
  [[nodiscard]] std::string revision() const;
  /// Reads the whole file, and writers wait meanwhile. Some damage makes it fail instead.
  [[nodiscard]] bool is_intact() const;

  void merge(const std::vector<std::filesystem::path>& files) const;

 private:
  explicit Database(Connection connection);

  using RowIds = std::vector<int64_t>;
  [[nodiscard]] std::shared_ptr<const RowIds> trial_order(const Question& question) const;

  Connection connection_;
  /// Those in use, by their last row, so that any number of readers of one question sort it once.
  mutable std::map<int64_t, std::weak_ptr<const RowIds>> trial_orders_;
};

}  // namespace hnstune
