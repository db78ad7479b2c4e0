// A user's codes with their proofs, and how far those have come as text: one line of JSON with a checksum.
#pragma once

#include "jobs/distance/proof.hpp"
#include "jobs/shards.hpp"

namespace hnstune::min_distance {

struct NamedCode {
  std::vector<std::string> files;
  std::vector<Proof> proofs;  ///< of d, or of dx and dz
};

using Codes = std::vector<NamedCode>;

/// That of shard 0 has the matrices too.
std::string shard_text(const Codes& codes, Share share);
/// What a full set of shards proves. Names one that is missing, repeated, damaged or foreign.
Codes combine_shards(const std::vector<std::string>& paths);

class Checkpoint {
 public:
  /// Resumes from the file, if there is one. Refuses one of another job. An empty path is one in `folder`.
  Checkpoint(const std::filesystem::path& path, const std::filesystem::path& folder, Codes& codes, Share share,
             const Control& control);

  void save();
  void save_if_due() {
    if (file_.is_due()) save();
  }
  void remove() const { file_.remove(); }

 private:
  const Codes& codes_;
  Share share_;
  CheckpointFile file_;
};

}  // namespace hnstune::min_distance
