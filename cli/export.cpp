// hnstune export: one config file for each device, or one header for all.
#include "cli/export.hpp"

#include <fmt/ranges.h>

#include "api/standalone.hpp"
#include "cli/commands.hpp"
#include "core/text.hpp"

namespace hnstune::cli {
namespace {

struct ExportOptions {
  Selection selection{"all"};
  std::string folder = "configs", format = "json";
};

/// The selected winners of a device.
struct Selected {
  DeviceResults results;
  bool has_winner = false;  ///< a current one, selected or not
};

Selected select_winners(const Database& database, const DeviceInfo& device, const RowFilter& filter) {
  const Catalog own({device}, database.entries({device.model(), ""}));
  DeviceResults results =
      results_for_export(own, device, [&](const Result& result) { return filter.kernel_of(result.question, result); });
  const bool has_winner = !results.current.empty();
  for (auto* list : {&results.current, &results.other_drivers}) {
    std::erase_if(*list, [&](const Result& result) { return !filter.admits(result.question, result); });
  }
  if (results.current.empty() && !own.entries_of(device.model()).empty())
    warn(fmt::format("{} has no current winner of that kind.", device.title()));
  return {std::move(results), has_winner};
}

void run_export(Context& context, const ExportOptions& options) {
  const Database database = context.read_db();
  const RowFilter filter(options.selection, context.control);
  std::vector<std::string> files;
  const auto deliver = [&](const Exported& exported, bool is_empty, bool has_winner) {
    const auto file = std::filesystem::path(options.folder) / exported.file_name;
    if (!is_empty) {
      std::error_code reported_by_write;
      std::filesystem::create_directories(options.folder, reported_by_write);
      write_file(files.emplace_back(file), exported.text);
    } else if (!has_winner && std::filesystem::exists(file)) {
      // An earlier export must not go on passing stale or withdrawn winners off as current.
      write_file(file, exported.text);
      warn(fmt::format("The earlier winners were taken out of {}.", file.string()));
    }
  };
  const bool is_one_file = options.format == "standalone";
  std::vector<DeviceResults> all;
  bool any_has_winner = false;
  for (const DeviceInfo& device : stored_devices(database, options.selection.device, context.control)) {
    auto [results, has_winner] = select_winners(database, device, filter);
    any_has_winner = any_has_winner || has_winner;
    if (!is_one_file) {
      deliver(render_export(options.format, results, database), results.current.empty(), has_winner);
    } else if (!results.current.empty() || !results.other_drivers.empty()) {
      all.push_back(std::move(results));
    }
  }
  if (is_one_file)
    deliver({standalone::header_name, export_standalone(all, context.control.warn)}, all.empty(), any_has_winner);
  if (files.empty()) fail(Status::no_result, "There is no current winner to export; run 'hnstune tune'.");
  context.json ? print_json({{"files", files}}) : print(fmt::format("{}\n", fmt::join(files, "\n")));
}

}  // namespace

Exported render_export(const std::string& format, const DeviceResults& results, const Database& database) {
  const std::string stem = file_stem(results.device);
  if (format == "json") return {stem + ".json", export_json(results)};
  if (format == "header") return {stem + ".h", export_header(results)};
  if (format == "flags") return {stem + ".mk", export_flags(results)};
  if (format != "t4") refuse("The format {} is none of json, header, flags, t4.", excerpt(format));
  std::vector<std::pair<Result, std::vector<Trial>>> searches;
  searches.reserve(results.current.size());
  for (const Result& result : results.current) searches.emplace_back(result, database.trials(result.question));
  return {stem + ".t4.json", export_t4(results.device, searches)};
}

void add_export(CLI::App& app, Context& context) {
  const auto [command, options] =
      add_command(app, context, "export", "Write one config file for each device, or one header for all", run_export);
  add_selection(*command, options->selection);
  command->add_option("--out", options->folder, "The folder for the files")->capture_default_str();
  command->add_option("--format", options->format, "Their format")
      ->transform(CLI::IsMember({"json", "header", "flags", "t4", "standalone"}, CLI::ignore_case))
      ->capture_default_str();
}

}  // namespace hnstune::cli
