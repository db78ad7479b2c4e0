#include "jobs/shards.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/json.hpp"

namespace hnstune {

std::string read_shard_text(const std::string& path, size_t limit) {
  std::string text = read_file(path, limit);
  if (const Json json = Json::parse(text, nullptr, false); json.contains("shard") && json["shard"].is_string())
    text = json["shard"];
  return text;
}

void ShardRoll::add(const std::string& path, const std::string& code, Share share) {
  if (paths_.empty()) std::tie(first_path_, code_, count_) = std::tie(path, code, share.count);
  if (code != code_ || share.count != count_)
    refuse("{} is foreign: it belongs to another {} than {}.", path, code != code_ ? "code" : "split", first_path_);
  if (!paths_.emplace(share.index, path).second)
    refuse("Shard {}/{} is repeated, in {} and {}; give it once.", share.index, count_, paths_[share.index], path);
}

void ShardRoll::require_all() const {
  for (uint64_t index = 0; index < count_; ++index) {
    if (!paths_.contains(index))
      refuse("Shard {}/{} is missing ({} of them are here); run it, and give all of them.", index, count_,
             paths_.size());
  }
}

void CheckpointFile::resume(const std::function<void(const std::string& path)>& read) const {
  if (!std::filesystem::exists(path_)) return;
  try {
    read(path_);
  } catch (const Error& error) {
    refuse("The checkpoint {} cannot be resumed; remove it, or name another with --checkpoint. {}", path_.string(),
           error.what());
  }
}

void CheckpointFile::write(std::string_view text) {
  if (std::isinf(next_)) return;
  next_ = watch_.seconds() + std::clamp(watch_.seconds() / 20, 1.0, 30.0);
  try {
    std::error_code reported_by_write;
    std::filesystem::create_directories(path_.parent_path(), reported_by_write);
    write_file(path_, text);
  } catch (const Error& error) {
    control_.warn(fmt::format("Going on without checkpoints. {}", error.what()));
    next_ = INFINITY;
  }
}

void CheckpointFile::remove() const {
  std::error_code harmless;
  std::filesystem::remove(path_, harmless);
}

}  // namespace hnstune
