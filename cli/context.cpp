#include "cli/context.hpp"

#include "cli/link.hpp"
#include "cli/progress.hpp"
#include "core/text.hpp"

namespace hnstune::cli {

static void log_line(spdlog::level::level_enum level, const char* prefix, const std::string& sentence) {
  ProgressBar::erase();
  spdlog::log(level, "{}{}", prefix, printable(sentence));
}

void print(const std::string& text) {
  ProgressBar::erase();
  write_all(os::standard_output, printable(text));
}

void print_json(const Json& json) { print(dump(json, 2) + '\n'); }

void warn(const std::string& sentence) {
  if (!send_event("warning", {{"text", sentence}})) log_line(spdlog::level::warn, "warning: ", sentence);
}

void inform(const std::string& sentence) {
  if (!send_event("notice", {{"text", sentence}})) log_line(spdlog::level::info, "", sentence);
}

void complain(const std::string& sentence) { log_line(spdlog::level::err, "hnstune: ", sentence); }

}  // namespace hnstune::cli
