// Runs a plan of the search kernels on some queries and a part of one block.
#pragma once

#include "jobs/hamming/blocks.hpp"
#include "kernels/hamming/plan.hpp"
#include "opencl/interpreter.hpp"

namespace hnstune::hamming {

struct Range {
  size_t first = 0, end = 0;

  [[nodiscard]] size_t size() const { return end - first; }
  bool operator==(const Range&) const = default;
};

class Scanner {
 public:
  /// `most` has the plan's sizes for the largest run.
  Scanner(Session& session, const Plan& plan, const Shape& most);

  void set_queries(std::span<const uint8_t> bytes, size_t count);
  /// For a plan of all distances: query by query. Valid until the next run.
  std::span<const uint32_t> distances(const Block& block);
  /// For one of near pairs; `vector_limits`, for that range, only if it is mutual. Nothing if too many were found.
  std::optional<std::span<const Hit>> near_pairs(const Block& block, Range vectors, std::span<const uint32_t> limits,
                                                 std::span<const uint32_t> vector_limits);

 private:
  void write(const char* buffer, size_t offset, std::span<const std::byte> bytes);
  /// The same in every run, since a full list is known by a count just above it.
  [[nodiscard]] size_t capacity() const { return results_.size() / sizeof(Hit); }
  void run(const Block& block, Range vectors);
  template <class T>
  std::span<const T> read(const char* buffer, size_t count);

  Session& session_;
  cl::CommandQueue queue_;
  Interpreter interpreter_;
  Buffers buffers_;
  HostArray<std::byte> results_;
  size_t queries_ = 0;
};

}  // namespace hnstune::hamming
