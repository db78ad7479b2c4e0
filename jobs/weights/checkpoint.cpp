#include "jobs/weights/checkpoint.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/files.hpp"

namespace hnstune::weights {

Checkpoint::Checkpoint(std::filesystem::path path, const Enumeration& plan, const Control& control)
    : path_(std::move(path)), plan_(plan), control_(control), counts_(plan.basis.length + 1) {
  if (!std::filesystem::exists(path_)) return;
  try {
    const auto [shard, slices] = read_shard(path_);
    if (shard.code != plan.shard.code || shard.index != plan.shard.index || shard.count != plan.shard.count ||
        !slices || *slices > plan.end_slice - plan.first_slice || !adds_up(shard.counts, plan.basis, *slices)) {
      refuse("It belongs to another job.");
    }
    slices_ = *slices;
    counts_ = shard.counts;
    control.inform(fmt::format("Resuming from {}: {} of {} slices are done.", path_.string(), slices_,
                               plan.end_slice - plan.first_slice));
  } catch (const Error& error) {
    refuse("The checkpoint {} cannot be resumed; remove it, or name another with --checkpoint. {}", path_.string(),
           error.what());
  }
}

Counts Checkpoint::plus(Counts counts) const {
  add_counts(counts, counts_);
  return counts;
}

void Checkpoint::save(uint64_t slices, const Counts& counts) {
  if (slices == 0 || watch_.seconds() < next_save_ || !adds_up(counts, plan_.basis, slices)) return;
  next_save_ = watch_.seconds() + std::clamp(watch_.seconds() / 20, 1.0, 30.0);
  Shard shard = plan_.shard;
  shard.counts = plus(counts);
  try {
    std::error_code reported_by_write;
    std::filesystem::create_directories(path_.parent_path(), reported_by_write);
    write_file(path_, shard_text(shard, slices_ + slices));
  } catch (const Error& error) {
    control_.warn(fmt::format("Going on without checkpoints. {}", error.what()));
    next_save_ = INFINITY;
  }
}

void Checkpoint::remove() const {
  std::error_code harmless;
  std::filesystem::remove(path_, harmless);
}

}  // namespace hnstune::weights
