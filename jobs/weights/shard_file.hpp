// Shards and checkpoints as text: a header line with a checksum, then lines "weight count".
#pragma once

#include <optional>

#include "jobs/weights/distribution.hpp"

namespace hnstune::weights {

/// `slices` says how many of its slices a checkpoint has done; a finished shard leaves it out.
std::string shard_text(const Shard& shard, std::optional<uint64_t> slices = std::nullopt);

struct ShardFile {
  Shard shard;
  std::optional<uint64_t> slices;
};

/// Reads that text, or the --json output of a shard, which carries it.
ShardFile read_shard(const std::string& path);
/// The sum of a full set of shards. Names one that is missing, repeated, damaged or foreign.
Shard combine_shards(const std::vector<std::string>& paths);

}  // namespace hnstune::weights
