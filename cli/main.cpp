// Parses the command line, and turns what is thrown into one sentence and an exit status.
#include <spdlog/sinks/stdout_color_sinks.h>

#include <atomic>
#include <csignal>
#include <sstream>
#include <thread>

#include "cli/commands.hpp"
#include "cli/link.hpp"
#include "core/os/signals.hpp"
#include "tuner/remote/supervisor.hpp"

namespace hnstune::cli {
namespace {

/// Shared with the thread that waits for signals, which outlives main.
struct Interruption {
  std::stop_source stop;
  std::atomic<int> signal = 0;
  std::atomic<bool> noticed = false;
};

/// A signal asks the work to stop. Work that does not listen, such as reading a terminal, is ended a moment later.
Control control_by_signals(const std::shared_ptr<Interruption>& interruption) {
  os::watch_signals([interruption](int signal) {
    if (interruption->signal.exchange(signal) != 0) os::end_by_signal(signal);
    interruption->stop.request_stop();
    std::this_thread::sleep_for(Seconds(1));
    if (!interruption->noticed) os::end_by_signal(signal);
  });
  return {interruption->stop.get_token(), warn, inform,
          [interruption] { interruption->noticed = interruption->stop.stop_requested(); }};
}

int run_command_line(int argc, char** argv, Context& context) {
  CLI::App app("Finds the fastest settings of OpenCL kernels, and checks every one.", "hnstune");
  app.set_version_flag("--version", "hnstune " HNSTUNE_VERSION);
  app.add_option("--db", context.db, "The database; else HNSTUNE_DB, else hnstune/hnstune.db in the XDG data folder");
  app.add_flag("--json", context.json, "Print results as JSON");
  app.add_flag_callback(
      "-v,--verbose", [] { spdlog::set_level(spdlog::level::debug); }, "Log each trial");
  app.add_flag_callback(
      "-q,--quiet", [] { spdlog::set_level(spdlog::level::err); }, "Log only errors");
  app.add_option_function<int>(
      "--link", [&](int socket) { open_link(socket, context.control); },
      "For a calling program: an inherited socket for events and checks");
  app.fallthrough()->require_subcommand(0, 1);
  for (const auto add :
       {add_probe, add_init, add_capture, add_tune, add_best, add_trials, add_bench, add_verify, add_export,
        add_weights, add_distance, add_hamming, add_hns, add_replay, add_report, add_merge, add_serve}) {
    add(app, context);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (std::ostringstream help; error.get_exit_code() == 0) {
      app.exit(error, help);
      print(help.str());
      return 0;
    }
    refuse("{}; see 'hnstune {}--help'.", error.what(),
           app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name() + " ");
  }
  if (app.get_subcommands().empty()) refuse("Name a command, such as probe or tune; 'hnstune --help' lists them.");
  return static_cast<int>(context.status);
}

int run_program(int argc, char** argv) {
  reserve_standard_streams();
  spdlog::set_default_logger(spdlog::stderr_color_mt("hnstune"));
  spdlog::set_pattern("%v");
  const auto interruption = std::make_shared<Interruption>();
  Context context{{"", control_by_signals(interruption)}, {argv, argv + argc}};
  const auto report = [](const std::string& sentence, int status) {
    complain(sentence);
    return status;
  };
  try {
    return run_command_line(argc, argv, context);
  } catch (const remote::WorkerLost& lost) {
    return report(fmt::format("The driver failed: {}. Check the device with 'hnstune probe'.", lost.what()), 1);
  } catch (const Error& error) {
    return report(error.what(), static_cast<int>(error.status()));
  } catch (const Stopped& stopped) {
    if (stopped.reader_left) return 128 + SIGPIPE;
    return report("Interrupted. Finished trials and checkpoints are kept, and a run without --force goes on from them.",
                  128 + interruption->signal);
  } catch (const std::exception& error) {
    return report(error.what(), 1);
  }
}

}  // namespace
}  // namespace hnstune::cli

int main(int argc, char** argv) { return hnstune::cli::run_program(argc, argv); }
