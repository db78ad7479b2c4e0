// How the caller of long work hears from it, and stops it.
#pragma once

#include <functional>
#include <stop_token>
#include <string>

namespace hnstune {

/// Thrown out of the work once it was asked to stop, or its output has lost its reader.
struct Stopped {
  bool reader_left = false;
};

/// What a worker is about to do; its supervisor sets a deadline for each.
enum class Activity { prepare, build, run };

using Notify = std::function<void(const std::string& sentence)>;

struct Control {
  std::stop_token stop;
  Notify warn = [](const std::string&) {};
  Notify inform = [](const std::string&) {};
  /// Called many times a second while the work waits. It may ask for the stop.
  std::function<void()> tick = [] {};

  void throw_if_stopped() const {
    tick();
    if (stop.stop_requested()) throw Stopped{};
  }
};

}  // namespace hnstune
