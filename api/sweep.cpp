#include "api/sweep.hpp"

#include "api/devices.hpp"
#include "core/size_range.hpp"
#include "core/text.hpp"

namespace hnstune {
namespace {

/// For the rounds of one size and scenario.
constexpr double seconds_a_point = 0.2;

using Progress = std::function<void(size_t point)>;

/// Both scenarios, unless the options choose one or the workload has no round trip.
std::vector<BenchSubject> subjects_at(const DeviceInfo& device, const Database& database,
                                      const std::shared_ptr<const Workload>& workload, BenchOptions options,
                                      const Shape& size, const Notify& warn) {
  options.selection.size = to_string(size);
  std::vector<BenchSubject> subjects{bench_subject(device, database, workload, options, warn)};
  if (options.selection.scenario.empty() && subjects[0].scenario == Scenario::resident &&
      !workload->transfers().empty()) {
    options.selection.scenario = to_string(Scenario::roundtrip);
    subjects.push_back(bench_subject(device, database, workload, options, warn));
  }
  return subjects;
}

std::vector<SweepPoint> points_on(const Instance& instance, const Workspace& workspace,
                                  const std::shared_ptr<const Workload>& any_workload, const BenchOptions& options,
                                  const std::vector<Shape>& sizes, const Progress& progress) {
  const Database database = workspace.read_db();
  const auto workload = on_device(any_workload, instance.info);
  // Every size would repeat them.
  Control control = workspace.control;
  std::set<std::string> warned;
  control.warn = [&](const std::string& sentence) {
    if (warned.insert(sentence).second) workspace.control.warn(sentence);
  };
  std::vector<std::vector<BenchSubject>> subjects;
  for (Shape size : sizes) {
    // What the range leaves out stays as it is at the first size.
    const Shape first = subjects.empty() ? Shape{} : subjects[0][0].shape;
    if (std::ranges::all_of(size, [&](const auto& part) { return first.contains(part.first); }))
      size.insert(first.begin(), first.end());
    subjects.push_back(subjects_at(instance.info, database, workload, options, size, control.warn));
  }

  const os::HostLock turn = take_turn(instance, control);
  RemoteDevice device(instance, options.timeout, database, control);
  std::vector<SweepPoint> points;
  for (const std::vector<BenchSubject>& scenarios : subjects) {
    progress(points.size());
    SweepPoint& point = points.emplace_back(SweepPoint{scenarios[0].shape, scenarios[0].is_tuned});
    try {
      for (const BenchSubject& subject : scenarios)
        point.results.push_back(time_subject(device, *workload, subject, options.rounds, seconds_a_point));
      if (workload->traits().spec.empty() && options.rounds > 0)
        point.host_seconds = device.call(remote::TimeHost{{id_of(*workload), point.size}});
    } catch (const Error& error) {
      point.failure = error.what();
    }
  }
  return points;
}

std::optional<Instance> other_cpu(const Instance& instance, const Workspace& workspace) {
  if (instance.info.is_cpu()) return std::nullopt;
  for (const Snapshot& snapshot : survey_host(workspace.read_db(), {workspace.control.stop}).devices) {
    const Instance& other = snapshot.instance;
    if (other.info.is_cpu() && other.unusable.empty()) return other;
  }
  return std::nullopt;
}

}  // namespace

double SweepPoint::seconds(Scenario scenario) const {
  for (const Result& result : results) {
    if (result.question.scenario == scenario) return result.time.median;
  }
  return 0;
}

std::optional<Shape> Sweep::overtakes(Scenario scenario) const {
  std::optional<Shape> from;
  for (const SweepPoint& point : points) {
    if (point.seconds(scenario) == 0 || point.host_seconds == 0) continue;
    from = point.seconds(scenario) < point.host_seconds ? std::optional(from.value_or(point.size)) : std::nullopt;
  }
  return from;
}

Sweep sweep(const Instance& instance, const Workspace& workspace, const std::shared_ptr<const Workload>& any_workload,
            const BenchOptions& options, const std::function<void(double, const Shape&)>& progress) {
  const std::vector<Shape> sizes = parse_size_range(options.selection.size);
  const bool is_built_in = any_workload->traits().spec.empty();
  const auto cpu = is_built_in || options.rounds == 0 ? std::nullopt : other_cpu(instance, workspace);
  const auto pass = [&](size_t before) -> Progress {
    return [&, before](size_t point) {
      progress(static_cast<double>(before + point) / static_cast<double>(sizes.size() * (cpu ? 2 : 1)), sizes[point]);
    };
  };
  Sweep found{is_built_in ? "hnstune's plain C++ on all cores" : "",
              points_on(instance, workspace, any_workload, options, sizes, pass(0))};
  if (!cpu) return found;
  const BenchOptions on_host{
      .selection = {.scenario = to_string(Scenario::resident)}, .rounds = options.rounds, .timeout = options.timeout};
  // The host's own winners and defaults might fill in other sizes than the device's did.
  std::vector<Shape> timed(sizes.size());
  std::ranges::transform(found.points, timed.begin(), &SweepPoint::size);
  try {
    const std::vector<SweepPoint> points = points_on(*cpu, workspace, any_workload, on_host, timed, pass(sizes.size()));
    for (size_t i = 0; i < points.size(); ++i) found.points[i].host_seconds = points[i].seconds(Scenario::resident);
    found.host = "the same kernel on " + cpu->info.title();
  } catch (const Error& error) {
    workspace.control.warn(fmt::format("The host is left out: {}", error.what()));
  }
  return found;
}

}  // namespace hnstune
