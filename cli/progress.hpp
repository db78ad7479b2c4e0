// A progress bar with the time left, on standard error where that is a terminal.
#pragma once

#include <string>

#include "core/clock.hpp"

namespace hnstune::cli {

class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { erase(); }

  /// Short work never shows a bar.
  void show(double done, const std::string& label);
  /// Makes way for other output.
  static void erase();

 private:
  Stopwatch watch_;
  double next_draw_ = 0.3;
};

}  // namespace hnstune::cli
