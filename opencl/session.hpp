// An open device: its context, its queues, and the programs built so far.
#pragma once

#include <functional>

#include "core/plan.hpp"
#include "opencl/errors.hpp"

namespace hnstune {

/// What a worker is about to do; its supervisor sets a deadline for each.
enum class Phase { prepare, build, run };

class Session {
 public:
  Session(const cl::Device& device, DeviceInfo info, std::function<void(Phase)> announce);

  [[nodiscard]] const DeviceInfo& info() const { return info_; }
  [[nodiscard]] const cl::Device& device() const { return device_; }
  [[nodiscard]] const cl::Context& context() const { return context_; }
  /// In-order queues with profiling, made on first use.
  cl::CommandQueue queue(size_t index = 0);
  void announce(Phase phase) const { announce_(phase); }

  /// Builds each distinct program once. Throws BuildFailure.
  cl::Kernel kernel(const std::string& source, const std::string& options, const std::string& entry);
  [[nodiscard]] double build_seconds() const { return build_seconds_; }

 private:
  cl::Device device_;
  DeviceInfo info_;
  std::function<void(Phase)> announce_;
  cl::Context context_;
  std::vector<cl::CommandQueue> queues_;
  std::map<std::string, cl::Program> programs_;
  double build_seconds_ = 0;
};

/// Enqueues kernels, and keeps the first and the last event for timing them.
struct Launcher {
  cl::CommandQueue queue;
  cl::Event first, last;
  cl::Kernel last_kernel;

  /// Sets the given arguments, from the first on. An empty `local` is the driver's choice.
  template <class... Arguments>
  void launch(cl::Kernel kernel, const std::vector<int64_t>& global, const std::vector<int64_t>& local,
              const Arguments&... arguments) {
    [[maybe_unused]] cl_uint index = 0;
    (kernel.setArg(index++, arguments), ...);
    enqueue(kernel, global, local);
  }

  void enqueue(const cl::Kernel& kernel, const std::vector<int64_t>& global, const std::vector<int64_t>& local);
  /// Throws if a kernel ended abnormally.
  void wait();
  /// Of the last kernel.
  [[nodiscard]] int64_t local_bytes() const;
};

}  // namespace hnstune
