#include "api/capture/specs.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "api/device_evaluator.hpp"
#include "core/text.hpp"
#include "spec/captured/recorded.hpp"
#include "spec/words.hpp"

namespace hnstune {
namespace {

constexpr const char *draft_file = "draft.json", *spec_file = "spec.json";

/// It holds the program's data.
void make_private(const std::filesystem::path& folder) {
  using std::filesystem::perms;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
    std::filesystem::permissions(entry, perms::group_all | perms::others_all, std::filesystem::perm_options::remove);
}

}  // namespace

RemoteDevice& SpecMaker::device_for(const capture::Record& record) {
  // The program has run it to its end, so there is no telling how long is too long.
  constexpr Seconds timeout{600};
  if (!database_) database_.emplace(workspace_.read_db());
  if (instances_.empty())
    instances_ = open_devices({workspace_.db, {.stop = control_.stop, .tick = control_.tick}}, "all");
  const auto found = std::ranges::find_if(instances_, [&](const Instance& each) {
    return each.info.name == trim(record.device) && each.info.platform == trim(record.platform);
  });
  const Instance& wanted = found != instances_.end() ? *found : instances_.at(0);
  if (!device_ || device_->instance().index != wanted.index) device_.emplace(wanted, timeout, *database_, control_);
  return *device_;
}

std::string SpecMaker::fault_of(const std::filesystem::path& spec, RemoteDevice& device,
                                std::vector<std::string>& warnings) {
  warnings.clear();
  control_.warn = [&](const std::string& warning) {
    warnings.push_back(boost::replace_all_copy(warning, draft_file, spec_file));
  };
  const auto workload = load_spec(spec, control_.warn);
  const Config usual = workload->default_config(device.info(), {});
  const os::HostLock turn = take_turn(device.instance(), control_);
  DeviceEvaluator evaluator(device, *workload, {}, Scenario::resident, 0);
  evaluator.examine();
  const Trial trial = evaluator.evaluate({usual, 0, true, 0});
  if (trial.ok()) return {};
  return trial.outcome == Outcome::wrong
             ? "run again, it gives another output: " + trial.cause
             : fmt::format("run again, it ends as {}: {}", to_string(trial.outcome), trial.cause);
}

void SpecMaker::make(const std::filesystem::path& folder, CapturedLaunch& launch) {
  const std::filesystem::path draft = folder / draft_file;
  std::optional<spec::RecordedLaunch> recorded;
  const auto write_and_check = [&] {
    // A first draft has only bytes, and tells the compiler what to build.
    recorded->write(draft_file, {}, {});
    RemoteDevice& device = device_for(recorded->record());
    const std::vector<spec::Typed> typed = device.call(remote::TypeArguments{std::filesystem::absolute(draft)});
    std::vector<std::string> outputs;
    const auto fault_with = [&](const spec::OutputGuess& guess) {
      outputs = recorded->write(draft_file, typed, guess);
      return fault_of(draft, device, launch.warnings);
    };
    // Outputs that were right before the launch prove something only if they are poisoned.
    const bool nothing_changed = std::ranges::none_of(recorded->record().blocks, &capture::Block::is_changed);
    if (nothing_changed && fault_with({.is_written_whole = true}).empty()) return std::string();
    std::string fault = fault_with({});
    // Items that append by atomics do so in any order.
    spec::OutputGuess in_any_order;
    std::ranges::copy_if(outputs, std::inserter(in_any_order.unordered, in_any_order.unordered.end()),
                         [&](const std::string& name) { return fault.find(' ' + name + '[') != std::string::npos; });
    if (in_any_order.unordered.empty()) return fault;
    if (fault_with(in_any_order).empty()) return std::string();
    recorded->write(draft_file, typed, {});
    return fault;
  };
  do {
    try {
      if (!recorded) recorded.emplace(folder);
      std::tie(launch.global, launch.local) = std::tie(recorded->record().global, recorded->record().local);
      launch.obstacle = write_and_check();
    } catch (const std::exception& error) {
      launch.obstacle = trim(error.what(), ". \n");
    }
    // A macro that is given as an option also reaches the compiler's own headers.
  } while (!launch.obstacle.empty() && recorded && recorded->keep_source());
  control_.warn = workspace_.control.warn;

  if (!std::filesystem::exists(draft)) return void(std::filesystem::remove_all(folder));
  make_private(folder);
  if (launch.obstacle.empty()) return std::filesystem::rename(draft, launch.spec = folder / spec_file);
  launch.draft = draft;
  launch.warnings.clear();
}

}  // namespace hnstune
