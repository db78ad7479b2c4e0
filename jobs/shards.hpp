// What the jobs that shard and resume have in common.
#pragma once

#include <filesystem>

#include "core/clock.hpp"
#include "jobs/job.hpp"

namespace hnstune {

/// A shard's output, or what the --json output of one carries.
std::string read_shard_text(const std::string& path, size_t limit);

/// The shards that are given to be combined. Refuses one that is repeated, or from another code or split.
class ShardRoll {
 public:
  void add(const std::string& path, const std::string& code, Share share);
  /// Names one that is missing.
  void require_all() const;

 private:
  std::string first_path_, code_;
  uint64_t count_ = 0;
  std::map<uint64_t, std::string> paths_;
};

class CheckpointFile {
 public:
  CheckpointFile(std::filesystem::path path, const Control& control) : path_(std::move(path)), control_(control) {}

  /// Has the file read, if there is one, and adds to a refusal what the user can do.
  void resume(const std::function<void(const std::string& path)>& read) const;
  /// Often enough that a kill loses a second, or a twentieth of the run, and never more than half a minute.
  [[nodiscard]] bool is_due() const { return watch_.seconds() >= next_; }
  /// A failure earns a warning, and ends the writing.
  void write(std::string_view text);
  void remove() const;

 private:
  std::filesystem::path path_;
  const Control& control_;
  Stopwatch watch_;
  double next_ = 1;
};

}  // namespace hnstune
