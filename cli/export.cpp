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

void warn_of_no_winner(const Catalog& own, const DeviceInfo& device) {
  if (!own.entries_of(device.model()).empty())
    warn(fmt::format("{} has no current winner of that kind.", device.title()));
}

/// The selected winners of a device.
template <class Winners>
struct Selected {
  Winners winners;
  bool has_winner = false;  ///< a current one, selected or not
};

Selected<DeviceResults> select_winners(const Catalog& own, const DeviceInfo& device, const RowFilter& filter) {
  DeviceResults results =
      results_for_export(own, device, [&](const Result& result) { return filter.kernel_of(result.question, result); });
  const bool has_winner = !results.current.empty();
  for (auto* list : {&results.current, &results.other_drivers}) {
    std::erase_if(*list, [&](const Result& result) { return !filter.admits(result.question, result); });
  }
  if (results.current.empty()) warn_of_no_winner(own, device);
  return {std::move(results), has_winner};
}

Selected<std::vector<T4Search>> select_searches(const Catalog& own, const DeviceInfo& device, const RowFilter& filter) {
  bool has_winner = false;
  std::vector<T4Search> searches = current_searches(
      own, device, [&](const Result& result) { return filter.kernel_of(result.question, result); },
      [&](const Result& result) {
        has_winner = true;
        return filter.admits(result.question, result);
      });
  if (searches.empty()) warn_of_no_winner(own, device);
  return {std::move(searches), has_winner};
}

Exported whole_text(std::string file_name, std::string text) {
  return {std::move(file_name), [text = std::move(text)](const TextSink& sink) { sink(text); }};
}

void write_export(const std::filesystem::path& path, const Exported& exported) {
  OutputFile file(path);
  exported.write([&](std::string_view piece) { write_all(file.fd(), piece); });
  file.commit();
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
      write_export(files.emplace_back(file), exported);
    } else if (!has_winner && std::filesystem::exists(file)) {
      // An earlier export must not go on passing stale or withdrawn winners off as current.
      write_export(file, exported);
      warn(fmt::format("The earlier winners were taken out of {}.", file.string()));
    }
  };
  const bool is_one_file = options.format == "standalone";
  std::vector<DeviceResults> all;
  bool any_has_winner = false;
  for (const DeviceInfo& device : stored_devices(database, options.selection.device, context.control)) {
    const Catalog own({device}, database.entries({device.model(), ""}));
    if (options.format == "t4") {
      const auto [searches, has_winner] = select_searches(own, device, filter);
      deliver(render_t4(database, device, searches), searches.empty(), has_winner);
      continue;
    }
    auto [results, has_winner] = select_winners(own, device, filter);
    any_has_winner = any_has_winner || has_winner;
    if (!is_one_file) {
      deliver(render_export(options.format, results), results.current.empty(), has_winner);
    } else if (!results.current.empty() || !results.other_drivers.empty()) {
      all.push_back(std::move(results));
    }
  }
  if (is_one_file)
    deliver(whole_text(standalone::header_name, export_standalone(all, context.control.warn)), all.empty(),
            any_has_winner);
  if (files.empty()) fail(Status::no_result, "There is no current winner to export; run 'hnstune tune'.");
  context.json ? print_json({{"files", files}}) : print(fmt::format("{}\n", fmt::join(files, "\n")));
}

}  // namespace

Exported render_export(const std::string& format, const DeviceResults& results) {
  const std::string stem = file_stem(results.device);
  if (format == "json") return whole_text(stem + ".json", export_json(results));
  if (format == "header") return whole_text(stem + ".h", export_header(results));
  if (format == "flags") return whole_text(stem + ".mk", export_flags(results));
  refuse("The format {} is none of json, header, flags, t4.", excerpt(format));
}

std::vector<T4Search> current_searches(const Catalog& catalog, const DeviceInfo& device,
                                       const std::function<KernelRef(const Result&)>& kernel_of,
                                       const std::function<bool(const Result&)>& is_wanted) {
  std::vector<T4Search> searches;
  each_current_winner(catalog, device, kernel_of, [&](const Result& result, const KernelRef& /*kernel*/) {
    if (result.question.driver == device.driver && is_wanted(result))
      searches.push_back({result.question, result.weak_check});
  });
  return searches;
}

Exported render_t4(const Database& database, const DeviceInfo& device, std::vector<T4Search> searches) {
  return {file_stem(device) + ".t4.json", [&database, device, searches = std::move(searches)](const TextSink& sink) {
            export_t4(database, device, searches, sink);
          }};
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
