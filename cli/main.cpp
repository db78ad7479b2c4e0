// Parses the command line, and turns what is thrown into one sentence and an exit status.
#include <spdlog/sinks/stdout_color_sinks.h>

#include <csignal>
#include <sstream>

#include "cli/commands.hpp"
#include "cli/jobs.hpp"
#include "core/os/files.hpp"
#include "kernels/table.hpp"

namespace hnstune::cli {
namespace {

int run_command_line(int argc, char** argv) {
  CLI::App app("Finds the fastest settings of OpenCL kernels, and checks every one.", "hnstune");
  Context context;
  app.set_version_flag("--version", "hnstune " HNSTUNE_VERSION);
  app.add_option("--db", context.db, "The database; else HNSTUNE_DB, else hnstune/hnstune.db in the XDG data folder");
  app.add_flag("--json", context.json, "Print results as JSON");
  app.add_flag_callback(
      "-v,--verbose", [] { spdlog::set_level(spdlog::level::debug); }, "Log each trial");
  app.add_flag_callback(
      "-q,--quiet", [] { spdlog::set_level(spdlog::level::err); }, "Log only errors");
  app.fallthrough()->require_subcommand(0, 1);
  for (const auto add : {add_probe, add_tune, add_best, add_trials, add_bench, add_verify, add_export, add_weights,
                         add_hamming, add_hns, add_replay, add_report, add_merge, add_serve}) {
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
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file sizes then shows as an error from the write.
  if (argc == 3 && std::string_view(argv[1]) == "--worker") {
    const auto workload = [](const std::string& name, const std::string& spec) {
      return spec.empty() ? find_builtin(name) : load_spec(spec, false);
    };
    serve_supervisor(std::atoi(argv[2]), {workload, run_job_in_worker});
    return 0;
  }
  const auto report = [](std::string_view sentence, int status) {
    spdlog::set_pattern("%^hnstune:%$ %v");
    spdlog::error("{}", sentence);
    return status;
  };
  try {
    return run_command_line(argc, argv);
  } catch (const WorkerLost& lost) {
    return report(fmt::format("The driver failed: {}. Check the device with 'hnstune probe'.", lost.what()), 1);
  } catch (const Error& error) {
    return report(error.what(), static_cast<int>(error.status()));
  } catch (const Interrupted& interrupted) {
    if (interrupted.signal == SIGPIPE) return 128 + SIGPIPE;
    return report("Interrupted. Finished trials and checkpoints are kept, and a run without --force goes on from them.",
                  128 + interrupted.signal);
  } catch (const std::exception& error) {
    return report(error.what(), 1);
  }
}

}  // namespace
}  // namespace hnstune::cli

int main(int argc, char** argv) { return hnstune::cli::run_program(argc, argv); }
