// The subcommands. Each adds itself to the command line, with a callback that does its work.
#pragma once

#include <CLI/CLI.hpp>

#include "cli/context.hpp"

namespace hnstune::cli {

void add_probe(CLI::App& app, Context& context);
void add_init(CLI::App& app, Context& context);
void add_capture(CLI::App& app, Context& context);
void add_tune(CLI::App& app, Context& context);
void add_best(CLI::App& app, Context& context);
void add_trials(CLI::App& app, Context& context);
void add_bench(CLI::App& app, Context& context);
void add_verify(CLI::App& app, Context& context);
void add_export(CLI::App& app, Context& context);
void add_weights(CLI::App& app, Context& context);
void add_distance(CLI::App& app, Context& context);
void add_hamming(CLI::App& app, Context& context);
void add_hns(CLI::App& app, Context& context);
void add_replay(CLI::App& app, Context& context);
void add_report(CLI::App& app, Context& context);
void add_merge(CLI::App& app, Context& context);
void add_serve(CLI::App& app, Context& context);

/// Adds a subcommand whose options live until `run` gets them.
template <class Options>
std::pair<CLI::App*, Options*> add_command(CLI::App& app, Context& context, const char* name, const char* about,
                                           void (*run)(Context&, const Options&)) {
  const auto options = std::make_shared<Options>();
  return {app.add_subcommand(name, about)->callback([&context, options, run] { run(context, *options); }),
          options.get()};
}

inline CLI::Validator above_zero() {
  return {[](const std::string& given) {
            return std::atof(given.c_str()) > 0 ? "" : "expected a number above zero, not " + given;
          },
          ""};
}

inline void add_device_option(CLI::App& command, std::string& device) {
  command.add_option("--device", device, "An index, a piece of the name, or all")->capture_default_str();
}

inline void add_selection(CLI::App& command, Selection& selection) {
  add_device_option(command, selection.device);
  command.add_option("--kernel", selection.kernels, "A kernel's name; may be repeated");
  command.add_option("--spec", selection.spec, "A T1 file that describes your own kernel");
  command.add_option("--size", selection.size, "One number, or named ones such as n=500,k=32");
  command.add_option("--scenario", selection.scenario, "resident or roundtrip");
}

inline void add_timeout_option(CLI::App& command, Seconds& seconds,
                               const char* about = "Seconds that one run of a candidate may take") {
  command
      .add_option_function<double>(
          "--timeout", [&seconds](double given) { seconds = Seconds(given); }, about)
      ->check(above_zero())
      ->default_val(seconds.count());
}

}  // namespace hnstune::cli
