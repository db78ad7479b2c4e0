// One model's winners for one kernel, indexed so that no lookup has to go through them all.
#pragma once

#include <mutex>

#include "db/database.hpp"
#include "db/size_tree.hpp"

namespace hnstune {

/// The text of each shape, with a zero byte after it.
std::string shape_texts(const std::vector<Shape>& shapes);

/// What is costly is worked out when it is first wanted, and kept. Threads may share it.
class Winners {
 public:
  using Entries = std::vector<const Entry*>;

  /// Entries that differ only in the numbers of their sizes.
  struct Series {
    Question example;  ///< of the one that was given first
    Entries newest_first;
  };

  /// A result, and what a lookup would otherwise gather from all over the heap.
  struct Prepared {
    std::shared_ptr<const Result> result;
    std::shared_ptr<const Plan> plan;  ///< entries that came parsed share equal ones
    std::string checked_sizes;         ///< as `shape_texts`
  };

  /// There is at least one.
  explicit Winners(std::vector<Entry> entries);

  [[nodiscard]] const Entries& all() const { return all_; }
  [[nodiscard]] const std::vector<Series>& series() const { return series_; }
  [[nodiscard]] const Entry& latest() const { return *latest_; }

  [[nodiscard]] const Prepared& prepared(const Entry& entry) const;
  [[nodiscard]] const std::shared_ptr<const Result>& result(const Entry& entry) const { return prepared(entry).result; }
  /// Over the series' shapes, newest first.
  [[nodiscard]] const SizeTree& tree(const Series& series, const std::vector<std::string>& names) const;
  /// The newest entry of each hash and spec file, but for the latest hash; newest first.
  [[nodiscard]] const Entries& other_versions() const;
  /// The first entry of each series with each default plan, and with each outcome of that plan's trial.
  [[nodiscard]] const Entries& distinct_defaults() const;

 private:
  std::vector<Entry> entries_;
  Entries all_;
  std::vector<Series> series_;
  const Entry* latest_;

  mutable std::recursive_mutex working_out_;
  mutable std::vector<Prepared> prepared_;
  mutable std::map<const Series*, std::map<std::vector<std::string>, SizeTree>> trees_;
  mutable std::optional<Entries> other_versions_, distinct_defaults_;
};

}  // namespace hnstune
