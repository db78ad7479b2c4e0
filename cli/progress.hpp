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
  void restart() {
    watch_ = {};
    next_draw_ = first_draw;
  }
  /// Makes way for other output.
  static void erase();

 private:
  static constexpr double first_draw = 0.3;

  Stopwatch watch_;
  double next_draw_ = first_draw;
};

}  // namespace hnstune::cli
