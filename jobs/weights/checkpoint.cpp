#include "jobs/weights/checkpoint.hpp"

#include "core/error.hpp"

namespace hnstune::weights {

Checkpoint::Checkpoint(std::filesystem::path path, const Enumeration& plan, const Control& control)
    : path_(std::move(path)), plan_(plan), counts_(plan.basis.length + 1), writer_(control) {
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
  if (slices == 0 || !adds_up(counts, plan_.basis, slices) || !writer_.is_due()) return;
  Shard shard = plan_.shard;
  shard.counts = plus(counts);
  writer_.write(path_, shard_text(shard, slices_ + slices));
}

void Checkpoint::remove() const {
  std::error_code harmless;
  std::filesystem::remove(path_, harmless);
}

}  // namespace hnstune::weights
