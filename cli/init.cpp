// hnstune init: write a first spec for a kernel.
#include "api/init.hpp"

#include "cli/commands.hpp"

namespace hnstune::cli {
namespace {

void run_init(Context& context, const InitOptions& options) {
  const Initialized made = init(context, options);
  if (!made.obstacle.empty()) warn("A guess is wrong, so mend the spec before you tune. " + made.obstacle);
  if (context.json)
    return print_json({{"spec", made.spec}, {"guesses", made.guesses}, {"runs", made.obstacle.empty()}});
  print(fmt::format("Wrote {}, with these guesses:\n  {}\n", made.spec, fmt::join(made.guesses, "\n  ")));
  if (made.obstacle.empty()) print(fmt::format("It runs. Next: hnstune tune {}\n", made.spec));
}

}  // namespace

void add_init(CLI::App& app, Context& context) {
  const auto [command, options] =
      add_command(app, context, "init", "Write a first spec from a kernel's signature and macros", run_init);
  command->add_option("FILE", options->file, "The OpenCL C source")->required();
  command->add_option("--kernel", options->kernel, "Its name, if the file has several");
  command->add_option("-o,--output", options->spec, "The spec; else beside the source, ending in .json");
  command->add_option("-D,--define", options->defines, "NAME=VALUE, or NAME=A,B,C; may be repeated")
      ->allow_extra_args(false);
  command->add_option("-I,--include", options->include_folders, "A folder of headers; may be repeated")
      ->allow_extra_args(false);
  command->add_option("--device", options->device, "Whose compiler reads it")->capture_default_str();
  command->add_flag("--force", options->force, "Replace the spec if it exists");
}

}  // namespace hnstune::cli
