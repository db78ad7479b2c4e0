#include "api/capture/capture.hpp"

#include <fmt/ranges.h>

#include <cstring>

#include "api/capture/interception.hpp"
#include "core/capture/logbook.hpp"
#include "core/text.hpp"

namespace hnstune {
namespace {

using capture::KernelRow;
using capture::Kind;
using capture::Logbook;

/// Where records wait until the costliest are known. It goes with all that is left in it.
class Staging {
 public:
  /// A full disk leaves it empty, and does not keep the program from running.
  explicit Staging(const std::filesystem::path& out) {
    const std::error_code error = make_private_folder(out, "recording-", path);
    if (error && error != std::errc::no_space_on_device && error.value() != EDQUOT)
      refuse("Cannot write to the folder {}: {}; name another with --out.", out.string(), error.message());
  }
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging() {
    if (std::error_code ignored; !path.empty()) std::filesystem::remove_all(path, ignored);
  }

  std::filesystem::path path;
};

void fill_in(capture::Settings& settings, const CaptureOptions& options, const std::filesystem::path& staging) {
  const std::string names =
      options.kernels.empty() && options.top > 0 ? "" : fmt::format("\n{}\n", fmt::join(options.kernels, "\n"));
  if (names.size() >= settings.names.letters.size())
    refuse("The names of --kernel may have {} bytes in all; name fewer.", settings.names.letters.size() - 1);
  settings.names.set(names);
  settings.folder.set(staging.string());
  settings.skip = options.skip;
  settings.specs_a_kernel = options.per_kernel;
  settings.max_launch_bytes = options.max_launch_bytes;
  std::error_code unknown;
  settings.max_total_bytes =
      std::min<uint64_t>(options.max_total_bytes, std::filesystem::space(staging, unknown).available / 2);
}

CapturedKernel totals_of(const KernelRow& row) {
  CapturedKernel kernel{std::string(row.name.get()), row.rest.launches(), row.rest.timed(), row.rest.seconds()};
  for (const Kind& kind : row.kinds()) {
    kernel.launches += kind.tally.launches();
    kernel.timed += kind.tally.timed();
    kernel.seconds += kind.tally.seconds();
  }
  return kernel;
}

/// The costliest that were recorded, and those among the costliest of all that were not.
std::vector<const Kind*> chosen_kinds(const KernelRow& row, size_t most) {
  std::vector<const Kind*> kinds;
  for (const Kind& kind : row.kinds()) {
    if (kind.tally.launches() > 0) kinds.push_back(&kind);
  }
  std::ranges::stable_sort(kinds, std::greater<>(), [](const Kind* kind) { return kind->tally.seconds(); });
  std::vector<const Kind*> chosen;
  for (size_t i = 0, recorded = 0; i < kinds.size(); ++i) {
    if ((kinds[i]->state == Kind::State::recorded ? recorded++ : i) < most) chosen.push_back(kinds[i]);
  }
  std::ranges::sort(chosen);
  return chosen;
}

/// Nothing that is there is replaced.
std::filesystem::path move_into_place(const std::filesystem::path& record, const std::filesystem::path& out,
                                      const std::string& kernel) {
  constexpr size_t longest_name = 180;
  for (size_t number = 1;; ++number) {
    std::filesystem::path folder =
        out / (kernel.substr(0, longest_name) + (number > 1 ? fmt::format("-{}", number) : ""));
    if (std::filesystem::exists(std::filesystem::symlink_status(folder))) continue;
    std::error_code error;
    std::filesystem::rename(record, folder, error);
    if (!error) return folder;
    if (error != std::errc::directory_not_empty)
      fail(Status::failed, "{} cannot be made: {}", folder.string(), error.message());
  }
}

std::string obstacle_of(const KernelRow& row, const Kind& kind) {
  if (kind.state == Kind::State::claimed) return "the program ended before it was recorded";
  if (kind.state != Kind::State::recorded) return std::string(kind.obstacle.get());
  return is_identifier(row.name.get()) ? "" : "its name is no plain C name, which a spec and a folder need";
}

/// Empty unless one launch that counts was much slower than all that were recorded.
std::string missed_launch(const KernelRow& row, const CapturedKernel& kernel) {
  constexpr double much = 4, least_share = 0.1, least_seconds = 1e-3;
  const double seconds = row.slowest_seconds;
  const auto is_close = [&](const Kind& kind) { return much * kind.tally.mean_seconds() > seconds; };
  if (kernel.chosen.empty() || seconds < std::max(least_seconds, least_share * kernel.seconds) ||
      std::ranges::any_of(row.kinds(), is_close))
    return {};
  return fmt::format("One launch of {0} took {1}, and was not recorded; capture it with --kernel {0} --skip {2}.",
                     kernel.name, duration_text(seconds), row.slowest_number.load());
}

std::string why_nothing_was_seen(const Logbook& logbook) {
  if (logbook.programs > 0)
    return "The program built OpenCL programs, but launched no kernel, or only through an extension such as command "
           "buffers.";
  if (logbook.processes > 0)
    return "The program called OpenCL, but built and launched nothing. It may have found no device, or have OpenCL "
           "turned off.";
  return "No OpenCL call was seen. The program may not use OpenCL in this run, or leave it to a server, a container or "
         "a process that outlives it. It may clear its environment, be setuid, or be linked statically or to a driver. "
         "If it brings a loader without layers, name that file with --loader.";
}

std::vector<std::string> notes_on(const std::vector<CapturedKernel>& kernels, const Logbook& logbook,
                                  const CaptureOptions& options) {
  if (kernels.empty()) return {why_nothing_was_seen(logbook)};
  std::vector<std::string> names;
  std::vector<std::string> notes;
  for (const CapturedKernel& kernel : kernels) {
    names.push_back(kernel.name);
    const bool is_named = std::ranges::count(options.kernels, kernel.name) > 0;
    if (kernel.launches <= options.skip && (is_named || options.kernels.empty()))
      notes.push_back(fmt::format("--skip {} passes over every launch of {}.", options.skip, kernel.name));
  }
  for (const std::string& wanted : options.kernels) {
    const std::string hint = suggestion(wanted, names);
    if (std::ranges::count(names, wanted) == 0)
      notes.push_back(fmt::format("No kernel {} was launched{}", excerpt(wanted), hint.empty() ? "." : hint));
  }
  return notes;
}

}  // namespace

Captured capture_program(const Workspace& workspace, const CaptureOptions& options) {
  const auto logbook = Logbook::create();
  if (!logbook)
    fail(Status::failed, "Cannot make shared memory: {}; check the limits with 'ipcs -l'.", std::strerror(errno));
  const Interception interception(options.command.at(0), options.loader, logbook->id());
  const Staging staging(options.out);
  fill_in(logbook->settings, options, staging.path);
  workspace.control.throw_if_stopped();
  Captured captured{os::run_program(options.command, interception.variables), interception.stood_in_for};
  logbook->is_closed = true;

  std::vector<std::pair<CapturedKernel, const KernelRow*>> ranked;
  for (const KernelRow& row : logbook->rows()) {
    if (CapturedKernel kernel = totals_of(row); kernel.launches > 0) ranked.emplace_back(std::move(kernel), &row);
  }
  std::ranges::stable_sort(ranked, std::greater<>(), [](const auto& each) { return each.first.seconds; });
  SpecMaker maker(workspace);
  for (auto& [kernel, row] : ranked) {
    const bool is_chosen = !options.kernels.empty() || captured.kernels.size() < options.top;
    for (const Kind* kind : chosen_kinds(*row, is_chosen ? options.per_kernel : 0)) {
      CapturedLaunch& launch =
          kernel.chosen.emplace_back(CapturedLaunch{kind->tally.launches(), kind->tally.seconds()});
      launch.obstacle = obstacle_of(*row, *kind);
      if (!launch.obstacle.empty()) continue;
      try {
        maker.make(move_into_place(logbook->folder_of(*row, *kind), options.out, kernel.name), launch);
      } catch (const std::exception& error) {
        launch.obstacle = error.what();
      }
    }
    if (std::string note = missed_launch(*row, kernel); !note.empty() && row->slowest_number >= options.skip)
      captured.notes.push_back(note);
    captured.kernels.push_back(std::move(kernel));
  }
  if (captured.exit.failure.empty())
    std::ranges::copy(notes_on(captured.kernels, *logbook, options), std::back_inserter(captured.notes));
  return captured;
}

}  // namespace hnstune
