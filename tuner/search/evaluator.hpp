// The seam between the search and whatever judges a configuration.
#pragma once

#include <optional>

#include "core/trial.hpp"

namespace hnstune {

struct Request {
  Config config;
  double best_seconds = 0;  ///< what it must come near to deserve many samples; zero for no rival
  bool check = true;
  int samples = 9;  ///< at most; zero only checks
  /// Fresh inputs of this shape, in place of those that the search uses.
  std::optional<Shape> fresh;
};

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
