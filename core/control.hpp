// How the caller of long work hears from it, and stops it.
#pragma once

#include <functional>
#include <stop_token>
#include <string>

#include "core/shape.hpp"
#include "core/value.hpp"

namespace hnstune {

/// Thrown out of the work once it was asked to stop, or its output has lost its reader.
struct Stopped {
  bool reader_left = false;
};

/// What a worker is about to do; its supervisor sets a deadline for each.
enum class Activity { prepare, build, run };

using Notify = std::function<void(const std::string& sentence)>;

/// What a run has left, for a judge outside the worker.
struct Outputs {
  Config config;
  Shape size;
  std::map<std::string, std::string> outputs;  ///< for each argument, the file that holds its bytes
};
/// Returns what is wrong with them, or nothing.
using Judge = std::function<std::string(const Outputs&)>;

struct Control {
  std::stop_token stop;
  Notify warn = [](const std::string&) {};
  Notify inform = [](const std::string&) {};
  /// Called many times a second while the work waits. It may ask for the stop.
  std::function<void()> tick = [] {};
  Judge judge;  ///< for a spec with a Checker; may be empty

  void throw_if_stopped() const {
    tick();
    if (stop.stop_requested()) throw Stopped{};
  }
};

}  // namespace hnstune
