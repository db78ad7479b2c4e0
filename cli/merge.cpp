// hnstune merge: add other databases to this one.
#include "cli/commands.hpp"

namespace hnstune::cli {
namespace {

void run_merge(Context& context, const std::vector<std::string>& files) {
  const Database database = context.write_db();
  database.merge({files.begin(), files.end()});
  if (context.json) return print_json({{"merged", files}});
  print(fmt::format("Merged {} database{} into {}.\n", files.size(), files.size() == 1 ? "" : "s",
                    context.db_path().string()));
}

}  // namespace

void add_merge(CLI::App& app, Context& context) {
  const auto [command, files] =
      add_command(app, context, "merge", "Add other databases to this one, all or nothing", run_merge);
  command->add_option("DB", *files, "The databases to add")->required();
}

}  // namespace hnstune::cli
