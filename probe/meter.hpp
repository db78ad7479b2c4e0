// Sizes, times and checks microbenchmarks.
#pragma once

#include "core/measured.hpp"
#include "opencl/timer.hpp"

namespace hnstune {

struct Benchmark {
  std::string path;   ///< of its figure within `Measured`
  double amount = 0;  ///< of bytes or operations in one run
  Timer::Launches launches;
  std::function<bool()> is_right;  ///< after any number of runs
};

/// How much a kernel with a loop is given to do.
struct Load {
  int64_t items = 0;
  cl_uint turns = 0;

  [[nodiscard]] double total() const { return static_cast<double>(items) * turns; }
};

class Meter {
 public:
  /// Notes the spread of every figure in `measured`.
  Meter(Session& session, Measured& measured);

  [[nodiscard]] Session& session() const { return session_; }
  [[nodiscard]] const DeviceInfo& device() const { return session_.info(); }
  /// A work-group that suits any kernel.
  [[nodiscard]] int64_t group() const { return group_; }

  [[nodiscard]] cl::Buffer buffer(int64_t bytes) const;
  template <class T>
  [[nodiscard]] cl::Buffer buffer_of(std::vector<T> values) const {
    return {session_.context(), CL_MEM_COPY_HOST_PTR, values.size() * sizeof(T), values.data()};
  }
  template <class T = uint32_t>
  [[nodiscard]] std::vector<T> download(const cl::Buffer& from, int64_t count, int64_t first = 0) const {
    std::vector<T> values(count);
    session_.queue().enqueueReadBuffer(from, CL_TRUE, first * sizeof(T), count * sizeof(T), values.data());
    return values;
  }
  /// Of 32-bit words, which wraps around.
  [[nodiscard]] uint32_t sum_of(const cl::Buffer& from, int64_t count) const;

  /// Returns the host's seconds.
  double once(const Timer::Launches& launches) const;  // NOLINT(modernize-use-nodiscard): it is also run for effect
  /// The first of `make(1)`, `make(2)`, `make(4)` and so on up to `most` that takes some milliseconds.
  [[nodiscard]] Benchmark grow(int64_t most, const std::function<Benchmark(int64_t scale)>& make) const;
  /// The same for a loop, whose turns grow first, and then its work-items.
  [[nodiscard]] Benchmark grow_loop(cl_uint most_turns, const std::function<Benchmark(Load)>& make) const;
  /// Times them in turns, and throws if one is wrong. A ceiling is the most that the device has done, so each rate is
  /// that of the fastest run.
  std::vector<double> rates(const std::vector<Benchmark>& benchmarks);
  double rate(const Benchmark& benchmark) { return rates({benchmark})[0]; }

 private:
  [[nodiscard]] Benchmark grow_to(double seconds, int64_t most, const std::function<Benchmark(int64_t)>& make) const;

  Session& session_;
  Measured& measured_;
  Timer timer_;
  int64_t group_;
};

}  // namespace hnstune
