// Recorded timings as an evaluator: Kernel Tuner caches and T4 files, gzipped or not.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <vector>

#include "core/space.hpp"
#include "tuner/search/evaluator.hpp"

namespace hnstune {

class Recording : public Evaluator {
 public:
  explicit Recording(const std::filesystem::path& path);

  /// Just the recorded configurations.
  [[nodiscard]] const Space& space() const { return space_; }
  /// A failure takes infinite time.
  [[nodiscard]] std::vector<std::pair<Config, double>> timings() const;
  [[nodiscard]] double optimum() const;
  Trial evaluate(const Request& request) override;

 private:
  Space space_;
  std::shared_ptr<std::map<Point, double>> times_ = std::make_shared<std::map<Point, double>>();
};

}  // namespace hnstune
