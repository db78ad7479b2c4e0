// Kernel time from profiling events, or from the host's clock where the events lie.
#pragma once

#include "opencl/session.hpp"

namespace hnstune {

/// Whether the driver's event times agree with the host's clock.
bool events_are_true(Session& session);

class Timer {
 public:
  using Launches = std::function<void(Launcher&)>;

  Timer(Session& session, bool by_events) : session_(session), by_events_(by_events) {}

  /// The seconds of one run. The work must have run before, so that the driver has nothing left to compile. Only if it
  /// is `repeatable`, leaving its data as it found them, may the host's clock take several runs in a row.
  [[nodiscard]] double time(const Launches& launches, bool repeatable) const;
  [[nodiscard]] bool by_events() const { return by_events_; }

 private:
  Session& session_;
  bool by_events_;
};

}  // namespace hnstune
