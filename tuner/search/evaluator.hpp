// The seam between the search and whatever judges a configuration.
#pragma once

#include <functional>

#include "core/trial.hpp"

namespace hnstune {

/// Seconds since any fixed moment.
using Clock = std::function<double()>;

class Evaluator {
 public:
  virtual ~Evaluator() = default;
  /// A failed candidate is a value. Only what ends the whole search is thrown.
  virtual Trial evaluate(const Request& request) = 0;

  // An evaluator may prepare several candidates at once, ahead of their trials.

  /// Whether it could start on another now.
  virtual bool has_room() { return false; }
  /// Starts on it if that is due and there is room. Returns whether it is ready.
  virtual bool prepare(const Config& /*config*/, const std::optional<Shape>& /*fresh*/) { return true; }
  /// Until one more is ready, or for a moment.
  virtual void wait() {}
};

}  // namespace hnstune
