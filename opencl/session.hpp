// An open device: its context, its queues, and the programs built so far.
#pragma once

#include <functional>
#include <variant>

#include "core/control.hpp"
#include "core/device_info.hpp"
#include "core/plan.hpp"
#include "opencl/memory.hpp"

namespace hnstune {

class Session {
 public:
  /// `culprit` is what to blame if the worker dies or hangs now; empty for the candidate or the job.
  using Announce = std::function<void(Activity, const std::string& culprit)>;

  Session(const cl::Device& device, DeviceInfo info, Announce announce);
  /// In the context of an application's queue.
  Session(const cl::CommandQueue& queue, DeviceInfo info);

  [[nodiscard]] const DeviceInfo& info() const { return info_; }
  [[nodiscard]] const cl::Device& device() const { return device_; }
  [[nodiscard]] const cl::Context& context() const { return context_; }
  /// In-order queues with profiling, made on first use.
  cl::CommandQueue queue(size_t index = 0);
  void announce(Activity activity) const { announce_(activity, culprit_); }
  void blame(std::string culprit);

  /// Builds each distinct program once. Throws BuildFailure.
  cl::Program program(const Source& source, const std::string& options);
  cl::Kernel kernel(const Source& source, const std::string& options, const std::string& entry);
  [[nodiscard]] double build_seconds() const { return build_seconds_; }

  /// Whether a work-group beyond CL_KERNEL_WORK_GROUP_SIZE is refused without asking the driver.
  bool group_limit_binds = false;
  /// Asks the program that started the tuning.
  Judge judge;

 private:
  cl::Device device_;
  DeviceInfo info_;
  Announce announce_;
  std::string culprit_;
  cl::Context context_;
  std::vector<cl::CommandQueue> queues_;
  std::map<std::string, std::variant<cl::Program, std::string>> programs_;  ///< or the log of its failure
  double build_seconds_ = 0;
};

/// From the start of one command to the end of another, once they have ended; zero if the driver does not tell.
double seconds_between(const cl::Event& first, const cl::Event& last);

/// Enqueues commands, and keeps the first and the last event for timing them.
struct Launcher {
  cl::CommandQueue queue;
  cl::Event first, last;
  Events after;               ///< what the next command waits for
  bool out_of_order = false;  ///< the queue is, so each command must wait for the one before
  Events* all = nullptr;      ///< where to keep every event, if anywhere

  /// Sets the given arguments, from the first on. An empty `local` is the driver's choice.
  template <class... Arguments>
  void launch(cl::Kernel kernel, const std::vector<int64_t>& global, const std::vector<int64_t>& local,
              const Arguments&... arguments) {
    [[maybe_unused]] cl_uint index = 0;
    (kernel.setArg(index++, arguments), ...);
    enqueue(kernel, global, local);
  }

  void enqueue(const cl::Kernel& kernel, const std::vector<int64_t>& global, const std::vector<int64_t>& local,
               const std::vector<int64_t>& offset = {});
  /// Of a command that was enqueued on `queue` by other means, to follow `after`.
  void note(cl::Event event);
  /// Throws if the last command ended abnormally.
  void wait();
  [[nodiscard]] double event_seconds() const { return seconds_between(first, last); }
};

}  // namespace hnstune
