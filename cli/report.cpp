// hnstune report: one HTML page.
#include "cli/commands.hpp"
#include "cli/report/page.hpp"

namespace hnstune::cli {
namespace {

struct ReportOptions {
  std::string device = "all", file = "hnstune-report.html";
};

void run_report(Context& context, const ReportOptions& options) {
  const Database database = context.read_db();
  write_file(options.file, report_page(database, stored_devices(database, options.device, context.control),
                                       [](const Result& result) { return current_kernel(result, warn); }));
  context.json ? print_json({{"file", options.file}}) : print(options.file + '\n');
}

}  // namespace

void add_report(CLI::App& app, Context& context) {
  const auto [command, options] =
      add_command(app, context, "report", "Write one HTML page of all that is stored", run_report);
  add_device_option(*command, options->device);
  command->add_option("--out", options->file, "The page's file")->capture_default_str();
}

}  // namespace hnstune::cli
