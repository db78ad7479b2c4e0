#include "jobs/weights/checkpoint.hpp"

#include "core/error.hpp"

namespace hnstune::weights {

Checkpoint::Checkpoint(std::filesystem::path path, const Enumeration& plan, const Control& control)
    : plan_(plan), counts_(plan.basis.length + 1), file_(std::move(path), control) {
  file_.resume([&](const std::string& saved) {
    const auto [shard, slices] = read_shard(saved);
    if (shard.code != plan.shard.code || shard.index != plan.shard.index || shard.count != plan.shard.count ||
        !slices || *slices > plan.end_slice - plan.first_slice || !adds_up(shard.counts, plan.basis, *slices)) {
      refuse("It belongs to another job.");
    }
    slices_ = *slices;
    counts_ = shard.counts;
    control.inform(
        fmt::format("Resuming from {}: {} of {} slices are done.", saved, slices_, plan.end_slice - plan.first_slice));
  });
}

Counts Checkpoint::plus(Counts counts) const {
  add_counts(counts, counts_);
  return counts;
}

void Checkpoint::save(uint64_t slices, const Counts& counts) {
  if (slices == 0 || !adds_up(counts, plan_.basis, slices) || !file_.is_due()) return;
  Shard shard = plan_.shard;
  shard.counts = plus(counts);
  file_.write(shard_text(shard, slices_ + slices));
}

}  // namespace hnstune::weights
