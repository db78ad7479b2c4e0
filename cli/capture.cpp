// hnstune capture: run a program, and write specs of its kernels.
#include "api/capture/capture.hpp"

#include "cli/commands.hpp"
#include "core/capture/logbook.hpp"
#include "core/text.hpp"

namespace hnstune::cli {
namespace {

std::string launch_text(const CapturedLaunch& launch) {
  std::string what = fmt::format("{} launch{}", launch.launches, launch.launches == 1 ? "" : "es");
  if (!launch.global.empty()) what += fmt::format(" of {}", fmt::join(launch.global, " x "));
  if (launch.seconds > 0) what += ", " + duration_text(launch.seconds);
  if (!launch.spec.empty()) return fmt::format("{} ({})", launch.spec, what);
  if (launch.draft.empty()) return fmt::format("not captured ({}): {}", what, launch.obstacle);
  return fmt::format("{} ({}) has not passed: {}", launch.draft, what, launch.obstacle);
}

std::string capture_table(const std::vector<CapturedKernel>& kernels) {
  constexpr size_t widest_name = 48;
  size_t width = std::string_view("Kernel").size();
  double total = 0;
  for (const CapturedKernel& kernel : kernels) {
    width = std::max(width, std::min(kernel.name.size(), widest_name));
    total += kernel.seconds;
  }
  std::string text = fmt::format("\n{:<{}}  {:>9}  {:>11}  {:>5}", "Kernel", width, "Launches", "Device time", "Share");
  for (const CapturedKernel& kernel : kernels) {
    const std::string time = (kernel.timed < kernel.launches ? "~" : "") + duration_text(kernel.seconds);
    text += fmt::format("\n{:<{}}  {:>9}  {:>11}  {:>5}", kernel.name.empty() ? "(others)" : kernel.name, width,
                        kernel.launches, kernel.timed > 0 ? time : "not timed",
                        kernel.seconds > 0 ? fmt::format("{:.0f}%", 100 * kernel.seconds / total) : "");
    for (const CapturedLaunch& launch : kernel.chosen) text += "\n  " + launch_text(launch);
  }
  return text;
}

Json capture_json(const Captured& captured) {
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json kernels = Json::array();
  for (const CapturedKernel& kernel : captured.kernels) {
    Json chosen = Json::array();
    for (const CapturedLaunch& launch : kernel.chosen) {
      chosen.push_back({{"launches", launch.launches},
                        {"seconds", launch.seconds},
                        {"global", launch.global},
                        {"local", launch.local},
                        {"spec", or_null(launch.spec)},
                        {"draft", or_null(launch.draft)},
                        {"reason", or_null(launch.obstacle)},
                        {"warnings", launch.warnings}});
    }
    kernels.push_back({{"name", kernel.name},
                       {"launches", kernel.launches},
                       {"timed", kernel.timed},
                       {"seconds", kernel.seconds},
                       {"captured", chosen}});
  }
  return {{"kernels", kernels},
          {"notes", captured.notes},
          {"status", captured.exit.status},
          {"stood_in_for", or_null(captured.stood_in_for)}};
}

void report_capture(const Captured& captured) {
  std::string first_spec;
  for (const CapturedKernel& kernel : captured.kernels) {
    for (const CapturedLaunch& launch : kernel.chosen) {
      std::ranges::for_each(launch.warnings, warn);
      if (first_spec.empty()) first_spec = launch.spec;
    }
  }
  if (!captured.kernels.empty()) inform(capture_table(captured.kernels));
  std::ranges::for_each(captured.notes, warn);
  if (!first_spec.empty())
    inform(fmt::format("The folders hold the program's data. Next: hnstune tune {}", shell_word(first_spec)));
}

void run_capture(Context& context, const CaptureOptions& parsed) {
  // The parser would take a word in brackets for a list.
  const auto mark = std::ranges::find(context.words, "--");
  if (context.words.end() - mark < 2 || mark[1] != parsed.command.at(0))
    refuse("Put -- before the command, as in 'hnstune capture --out specs -- ./program'.");
  CaptureOptions options = parsed;
  options.command.assign(mark + 1, context.words.end());
  const Captured captured = capture_program(context, options);
  // The program's ending is passed on, whatever has become of the streams that it shared.
  os::outlive_readers();
  try {
    if (!captured.exit.failure.empty()) complain(captured.exit.failure);
    context.json ? print('\n' + dump(capture_json(captured)) + '\n') : report_capture(captured);
  } catch (const Error& error) {
    complain(error.what());
  }
  if (captured.exit.signal != 0) os::end_by_signal(captured.exit.signal);
  context.status = static_cast<Status>(captured.exit.status);
}

}  // namespace

void add_capture(CLI::App& app, Context& context) {
  const auto [command, options] =
      add_command(app, context, "capture", "Run a program, and write specs of its kernels", run_capture);
  command->positionals_at_end();
  command->add_option("COMMAND", options->command, "The program and its arguments, after --")->required();
  command->add_option("-o,--out", options->out, "The folder for the specs, which hold the program's data")->required();
  command->add_option("--kernel", options->kernels, "Only kernels of this name; may be repeated")
      ->allow_extra_args(false);
  command->add_option("--top", options->top, "Else so many of the costliest kernels")
      ->check(CLI::Range(size_t{0}, capture::max_kernels))
      ->capture_default_str();
  command->add_option("--per-kernel", options->per_kernel, "Specs of each, for its costliest launches that differ")
      ->check(CLI::Range(size_t{1}, capture::max_specs_a_kernel))
      ->capture_default_str();
  command->add_option("--skip", options->skip, "Pass over so many first launches of each kernel")
      ->check(CLI::Range(int64_t{0}, INT64_MAX));
  command->add_option("--max-size", options->max_launch_bytes, "Of the memory of one launch, such as 200M; else 1G")
      ->transform(CLI::AsSizeValue(false))
      ->option_text("SIZE");
  command->add_option("--max-total", options->max_total_bytes, "Of all that is recorded; else 8G")
      ->transform(CLI::AsSizeValue(false))
      ->option_text("SIZE");
  command->add_option("--loader", options->loader, "Stand in for this libOpenCL, which has no layers");
}

}  // namespace hnstune::cli
