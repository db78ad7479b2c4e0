// The record of one launch in the making. Its reads are commands around the launch in the program's own queue, and none
// blocks, since the launch may wait for something that the program does only later.
#pragma once

#include <chrono>

#include "capture/objects.hpp"

namespace hnstune::capture {

struct LaunchCall {
  cl_command_queue queue;
  cl_kernel kernel;
  std::span<const size_t> offset, global, local;
  std::span<const cl_event> after;
};

/// Why a launch is not recorded, as a clause.
class Obstacle : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A later launch may do.
class PassingObstacle : public Obstacle {
  using Obstacle::Obstacle;
};

/// Holds a part of a total that threads or processes share.
class Claim {
 public:
  Claim(std::atomic<uint64_t>& total, uint64_t bytes) : total_(total), bytes_(bytes), reached_(total += bytes) {}
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() { total_ -= bytes_; }

  /// The total, once this was added.
  [[nodiscard]] uint64_t reached() const { return reached_; }
  /// So much is never given back.
  void spend(uint64_t bytes) { bytes_ -= bytes; }

 private:
  std::atomic<uint64_t>& total_;
  uint64_t bytes_, reached_;
};

class Snapshot {
 public:
  /// Takes its room in memory and on the disk. Throws Obstacle.
  Snapshot(const LaunchCall& call, Kernel kernel, Kind& kind);
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  /// Only once its reads have ended.
  ~Snapshot();

  /// Returns what the launch must wait for.
  std::vector<cl_event> read_inputs(std::span<const cl_event> after);
  void read_outputs(cl_event launch);
  /// Whether those reads have ended, by the end of the patience.
  [[nodiscard]] bool await_inputs(std::chrono::milliseconds patience) const;
  [[nodiscard]] bool await_all(std::chrono::milliseconds patience) const;
  /// Throws Obstacle.
  void save();

 private:
  struct Stretch {
    std::vector<Memory> members;  ///< that overlap, or the image
    size_t start = 0, end = 0;    ///< within their root
    std::vector<char> before, after;
  };

  void find_stretches();
  void describe(const LaunchCall& call);
  void take_room(const Kind& kind);
  void read(const Memory& memory, char* to, std::span<const cl_event> after);
  void write_files(const std::filesystem::path& folder);

  cl_command_queue queue_;
  Kernel kernel_;
  std::filesystem::path folder_;
  Record record_;
  std::optional<Claim> memory_, disk_;
  std::vector<Stretch> stretches_;
  std::vector<cl_event> reads_;
  size_t input_reads_ = 0, bytes_ = 0;
  cl_int failure_ = CL_SUCCESS;
};

}  // namespace hnstune::capture
