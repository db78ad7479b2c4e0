// Takes queries in batches, passes each over the set, and writes the results in order.
#pragma once

#include <set>

#include "jobs/hamming/output.hpp"
#include "jobs/hamming/scanner.hpp"

namespace hnstune::hamming {

/// What a job asks, and how it is divided.
struct Method {
  Method(const Job& job, const Files& files, const Engine& engine);

  Metric metric;
  int64_t bits;
  Distance limit;  ///< what every result is nearer than
  size_t top;      ///< zero for no limit
  bool is_self;
  bool is_dense;   ///< every Hamming distance is wanted
  bool is_mutual;  ///< one comparison serves the `top` of both its vectors
  size_t batch;    ///< the most queries in a pass
};

class Search {
 public:
  Search(const Method& method, Blocks& blocks, Output& output, const Engine& engine);

  JobProgress run(VectorFile& queries);

 private:
  void pass();
  void scan(const Block& block, Range queries, Range vectors, bool split_queries);
  /// False if there were more hits than the device's list holds.
  bool scan_on_device(const Block& block, Range queries, Range vectors);
  void scan_on_host(const Block& block, Range vectors);
  /// `query` is in the batch, and `index` in the set.
  void take(size_t query, uint64_t index, Distance distance);
  void make_room();
  void write_found(size_t query);
  void write(uint64_t query, const std::vector<Neighbour>& results);
  Nearest& nearest_of(size_t query) { return nearest_[method_.is_mutual ? first_ + query : query]; }

  const Method& method_;
  Blocks& blocks_;
  Output& output_;
  const Engine& engine_;
  std::optional<Scanner> scanner_;
  size_t most_compared_;  ///< pairs in one run

  // The batch.
  const uint8_t* queries_ = nullptr;
  uint64_t first_ = 0;
  size_t count_ = 0;
  Range on_device_;
  std::vector<Nearest> nearest_;  ///< if the method is mutual, for every vector so far
  std::vector<std::vector<Neighbour>> found_;
  size_t held_ = 0;

  std::set<uint64_t> cuts_;  ///< where a crowd had to be halved, and would have to be for the next batch too
  double expected_pairs_ = 1;
  JobProgress totals_;
};

}  // namespace hnstune::hamming
