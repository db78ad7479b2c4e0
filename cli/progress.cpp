#include "cli/progress.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>

#include "cli/link.hpp"
#include "core/os/host.hpp"
#include "core/text.hpp"

namespace hnstune::cli {
namespace {

bool draws_bars() { return os::terminal_columns(os::standard_error) && spdlog::get_level() == spdlog::level::info; }

}  // namespace

void ProgressBar::show(double done, const std::string& label) {
  const double elapsed = watch_.seconds();
  if (elapsed < next_draw_) return;
  next_draw_ = elapsed + 0.1;
  done = done > 0 ? std::min(done, 1.0) : 0;
  if (send_event("progress", {{"done", done}, {"label", label}}) || !draws_bars()) return;
  constexpr int cells = 20;
  const std::string left =
      done > 0 ? duration_text(std::max(std::ceil(elapsed * (1 - done) / done), 1.0)) + " left" : "starting";
  const std::string line = fmt::format("[{:<{}}] {:3.0f}%  {}  {}", std::string(static_cast<size_t>(done * cells), '#'),
                                       cells, 100 * done, left, label);
  fmt::print(stderr, "\r{}\033[K",
             printable(line).substr(0, os::terminal_columns(os::standard_error).value_or(80) - 1));
}

void ProgressBar::erase() {
  if (draws_bars()) std::fputs("\r\033[K", stderr);
}

}  // namespace hnstune::cli
