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
  /// How many configurations are worth announcing at once.
  [[nodiscard]] virtual size_t batch_size() const { return 1; }
  /// These will be evaluated next.
  virtual void announce(const std::vector<Config>& /*configs*/) {}
};

}  // namespace hnstune
