// Kernel time from profiling events, or from the host's clock where the events lie.
#pragma once

#include <optional>

#include "opencl/session.hpp"

namespace hnstune {

class Timer {
 public:
  using Launches = std::function<void(Launcher&)>;

  explicit Timer(Session& session) : session_(session) {}

  /// The seconds of one run. The work must have run before, so that the driver has nothing left to compile.
  /// The first call decides between the clocks.
  double time(const Launches& launches);
  [[nodiscard]] bool trusts_events() const { return trusted_.value_or(false); }

 private:
  struct Reading {
    double events = 0, host = 0;
    int runs = 1;
  };

  Reading read(const Launches& launches, int runs);
  /// Repeats the work until one synchronisation is a small part of the host's time.
  Reading read_batch(const Launches& launches);

  Session& session_;
  std::optional<bool> trusted_;
};

}  // namespace hnstune
