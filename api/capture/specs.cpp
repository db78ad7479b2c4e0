#include "api/capture/specs.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "api/device_evaluator.hpp"
#include "core/text.hpp"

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

SpecMaker::SpecMaker(const Workspace& workspace) : workspace_(workspace), control_(workspace.control) {
  control_.warn = [this](std::string warning) {
    boost::replace_all(warning, draft_file, spec_file);
    boost::replace_all(warning, "give other inputs", "capture a later launch with --skip, or give other inputs");
    heard_.push_back(warning);
  };
}

RemoteDevice& SpecMaker::device_for(const capture::Record& record, const CapturedLaunch& launch) {
  constexpr double slack = 20;
  const Seconds timeout =
      std::max(remote::Deadlines{}.run, Seconds(slack * launch.seconds / static_cast<double>(launch.launches)));
  if (!database_) database_.emplace(workspace_.read_db());
  if (instances_.empty())
    instances_ = open_devices({workspace_.db, {.stop = control_.stop, .tick = control_.tick}}, "all");
  const auto found = std::ranges::find_if(instances_, [&](const Instance& each) {
    return each.info.name == trim(record.device) && each.info.platform == trim(record.platform);
  });
  const Instance& wanted = found != instances_.end() ? *found : instances_.at(0);
  if (!device_ || device_->instance().index != wanted.index || device_->timeout() < timeout)
    device_.emplace(wanted, timeout, *database_, control_);
  return *device_;
}

std::string SpecMaker::fault_of(const std::filesystem::path& spec, RemoteDevice& device) {
  heard_.clear();
  const auto workload = load_spec(spec, control_.warn);
  const Config usual = workload->default_config(device.info(), {});
  DeviceEvaluator evaluator(device, *workload, {}, Scenario::resident, 0);
  evaluator.examine();
  const Trial trial = evaluator.evaluate({usual, 0, true, 0});
  if (trial.ok()) return {};
  return trial.outcome == Outcome::wrong
             ? "run again, it gives another output: " + trial.cause
             : fmt::format("run again, it ends as {}: {}", to_string(trial.outcome), trial.cause);
}

std::string SpecMaker::write_and_check(spec::RecordedLaunch& recorded, const std::filesystem::path& draft,
                                       CapturedLaunch& launch) {
  // A first draft has only bytes, and tells the compiler what to build.
  recorded.write(draft_file, {}, {});
  control_.throw_if_stopped();
  RemoteDevice& device = device_for(recorded.record(), launch);
  const std::vector<spec::Typed> typed = device.call(remote::TypeArguments{std::filesystem::absolute(draft)});
  spec::OutputGuess best;
  const spec::CapturedArguments arguments = recorded.write(draft_file, typed, best);
  std::string fault = fault_of(draft, device);
  launch.warnings = heard_;
  const auto try_guess = [&](const spec::OutputGuess& guess) {
    recorded.write(draft_file, typed, guess);
    if (!fault_of(draft, device).empty()) {
      recorded.write(draft_file, typed, best);
      return;
    }
    best = guess;
    launch.warnings = heard_;
    fault.clear();
  };

  // Items that append by atomics do so in any order.
  spec::OutputGuess in_any_order;
  for (const std::string& name : arguments.outputs) {
    if (fault.find(' ' + name + '[') != std::string::npos) in_any_order.unordered.insert(name);
  }
  if (!in_any_order.unordered.empty()) try_guess(in_any_order);
  // An output that was right before the launch proves something only if it is poisoned.
  for (const std::string& name : fault.empty() ? arguments.unchanged : std::vector<std::string>{}) {
    spec::OutputGuess poisoned = best;
    poisoned.written_whole.insert(name);
    try_guess(poisoned);
  }
  for (const std::string& name : best.unordered) {
    launch.warnings.push_back(
        fmt::format("{}: '{}' came out in another order when it was run again, so its elements are compared in any "
                    "order. If several belong together, as pairs do, give it a Type that holds them all.",
                    (draft.parent_path() / spec_file).string(), name));
  }
  return fault;
}

void SpecMaker::make(const std::filesystem::path& folder, CapturedLaunch& launch) {
  const std::filesystem::path draft = folder / draft_file;
  std::optional<spec::RecordedLaunch> recorded;
  do {
    try {
      if (!recorded) recorded.emplace(folder);
      launch.global = recorded->record().global;
      launch.local = recorded->record().local;
      launch.obstacle = write_and_check(*recorded, draft, launch);
    } catch (const std::exception& error) {
      launch.obstacle = trim(error.what(), ". \n");
    } catch (const Stopped&) {
      launch.obstacle = "hnstune was interrupted before its check";
      break;
    }
    // A macro that is given as an option also reaches the compiler's own headers.
  } while (!launch.obstacle.empty() && recorded && recorded->keep_source());

  if (!std::filesystem::exists(draft)) {
    std::filesystem::remove_all(folder);
    return;
  }
  make_private(folder);
  if (launch.obstacle.empty()) {
    std::filesystem::rename(draft, folder / spec_file);
    launch.spec = folder / spec_file;
  } else {
    launch.draft = draft;
    launch.warnings.clear();
  }
}

}  // namespace hnstune
