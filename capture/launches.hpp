// Counts every launch, times some, and records the first of each kind.
#pragma once

#include <list>

#include "capture/snapshot.hpp"

namespace hnstune::capture {

/// A launch whose end is of interest.
struct Watch {
  KernelRow* row = nullptr;
  Kind* kind = nullptr;
  uint64_t signature = 0, weight = 0;
  uint64_t number = 0;  ///< among the launches of its kernel
  std::unique_ptr<Snapshot> snapshot;
  cl_event event = nullptr;  ///< null where the driver refused it

  [[nodiscard]] Tally& tally() const { return kind != nullptr ? kind->tally : row->rest; }
};

/// Goes around one call of the driver.
class Launch {
 public:
  explicit Launch(const LaunchCall& call) noexcept;

  /// What the driver is to get in place of the program's own wait list and event.
  [[nodiscard]] cl_uint wait_count(cl_uint own) const { return waits_.empty() ? own : waits_.size(); }
  [[nodiscard]] const cl_event* wait_list(const cl_event* own) const { return waits_.empty() ? own : waits_.data(); }
  cl_event* event(cl_event* own) { return own == nullptr && needs_event() ? &watch_.event : own; }
  /// With the driver's answer, and the program's own event.
  void end(cl_int status, const cl_event* own) noexcept;

 private:
  [[nodiscard]] bool needs_event() const { return watch_.weight > 0 || watch_.snapshot; }
  void begin(const LaunchCall& call);
  void record(const LaunchCall& call);

  cl_command_queue queue_;
  Watch watch_;
  std::vector<cl_event> waits_;
};

/// Takes the times and the records of the launches that have ended.
void collect() noexcept;

}  // namespace hnstune::capture
