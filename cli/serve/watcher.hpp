// Keeps the service's view of the database current, and knows when there is no usable one.
#pragma once

#include <array>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/clock.hpp"
#include "db/catalog.hpp"

namespace hnstune::cli {

/// The database at one moment.
struct View {
  struct Contents {
    std::string revision;
    Catalog catalog;
    std::vector<DeviceInfo> here;  ///< in the order of this host's last probe
    std::vector<DeviceInfo> all;
  };

  Database database;  ///< shared by all requests, so only for `each_trial`
  std::shared_ptr<const Contents> contents;
  bool awaited = false;  ///< nothing has been stored at the path since the service started
};

/// Lookups read memory, and news is loaded beside them, so that a tuning which is writing holds none of them up.
class Watcher {
 public:
  /// Fails for a file that is there and unusable.
  explicit Watcher(std::filesystem::path path);

  // Both fail while the database is unusable.
  std::shared_ptr<const View> view();
  /// After checking the rights to the file, and searching it for damage if it has changed.
  std::shared_ptr<const View> examined_view();

 private:
  using Stamp = std::array<int64_t, 4>;

  void await_reload(std::unique_lock<std::mutex>& lock);
  [[nodiscard]] std::shared_ptr<const View> usable_view() const;
  void watch(const std::stop_token& stop);
  std::shared_ptr<const View> load(bool examine);
  [[nodiscard]] bool is_search_due(const Stamp& stamp) const;
  void search_for_damage(const Database& database, const Stamp& stamp);

  const std::filesystem::path path_;

  // Only for the thread that loads.
  bool awaited_ = true, damaged_ = false;
  Stamp loaded_{}, searched_{};
  Stopwatch since_search_;
  double search_seconds_ = 0;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  Stamp noticed_;
  uint64_t asked_ = 0, done_ = 0;  ///< reloads
  bool examine_ = false;
  std::shared_ptr<const View> view_;  ///< null while there is a `fault_`
  std::string fault_;

  std::jthread thread_;  ///< last, so that it ends before the rest is destroyed
};

}  // namespace hnstune::cli
