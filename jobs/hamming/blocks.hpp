// A set of vectors in blocks. While one is searched, the next goes to the device, and the one after that is read.
#pragma once

#include <array>
#include <future>

#include "formats/vector_file.hpp"
#include "opencl/host_array.hpp"
#include "opencl/session.hpp"

namespace hnstune::hamming {

struct Block {
  uint64_t first = 0;
  size_t count = 0;
  HostArray<uint8_t> bytes;  ///< not kept where the device has a copy
  cl::Buffer buffer;
};

class Blocks {
 public:
  /// `session` is null for the host. With `to_keep`, a set that has room stays in memory after the first pass.
  Blocks(std::unique_ptr<VectorFile> file, Session* session, size_t stride, bool to_keep);

  /// One pass, in order, for as long as `visit` returns true.
  void for_each(const std::function<bool(const Block&)>& visit);

  const size_t stride;
  const uint64_t expected_vectors;
  const size_t block_size;  ///< in vectors

 private:
  void restart();
  Block read();
  Block send(Block block);
  void start_sending();
  [[nodiscard]] bool has_room(const Block& block) const { return block.first < room_; }
  /// The memory that a block which is not kept may use, since the one before it there has been searched.
  Block& spare_for(uint64_t first) { return spare_.at(first / block_size % spare_.size()); }

  std::unique_ptr<VectorFile> file_;
  Session* session_;
  cl::CommandQueue queue_;  ///< for uploads; null where the blocks are used in place
  uint64_t room_;           ///< in vectors
  uint64_t next_ = 0;
  std::vector<Block> kept_;
  bool keeps_all_ = true;
  std::array<Block, 3> spare_;
  std::future<Block> reading_, sending_;  ///< only the task of the second starts the first
};

}  // namespace hnstune::hamming
