#include "cli/report/contents.hpp"

#include <cmath>

#include "cli/present.hpp"

namespace hnstune::cli {
namespace {

constexpr size_t most_dots = 400, most_failures_listed = 30;

/// For a user's kernel: the two parameters whose values differ most in their worth.
std::vector<std::string> weightiest_parameters(const Result& result) {
  std::map<std::string, double> lowest;
  for (const Worth& worth : result.worth) {
    double& share = lowest.try_emplace(worth.parameter, 1).first->second;
    share = std::min(share, worth.share);
  }
  if (lowest.size() < 2) return {};
  std::vector<std::string> names = natural_keys(lowest);
  std::ranges::stable_sort(names, {}, [&](const std::string& name) { return lowest.at(name); });
  names.resize(2);
  return names;
}

Searched judge_search(const Database& database, const Question& question, const DeviceInfo& device, const Catalog& own,
                      const KernelOf& kernel_of) {
  Searched searched{question, database.result(question), "no winner"};
  if (!searched.result) return searched;
  const KernelRef kernel = kernel_of(*searched.result);
  if (question.scenario == Scenario::resident) {
    searched.grid = kernel.workload && !kernel.workload->traits().grid.empty()
                        ? kernel.workload->traits().grid
                        : weightiest_parameters(*searched.result);
  }
  searched.staleness = searched.result->revoked                    ? "withdrawn as wrong"
                       : question.driver != device.driver          ? "stale: driver " + question.driver
                       : !kernel.is_current(question, own, device) ? "stale: the kernel has changed"
                       : own.has_superseded(question)              ? "stale: this size was tuned again"
                                                                   : "";
  return searched;
}

/// Keeps those that were the fastest so far, and of the others every second one.
void thin_out(std::vector<Dot>& dots) {
  double least = INFINITY;
  bool drop = false;
  std::erase_if(dots, [&](const Dot& dot) {
    const bool is_record = dot.seconds < std::exchange(least, std::min(least, dot.seconds));
    return !is_record && (drop = !drop);
  });
}

void read_trials(const Database& database, Searched& searched, const std::set<Config>& winners) {
  double least = INFINITY;
  int64_t stride = 1;
  database.each_trial(searched.question, [&](const Trial& trial) {
    const double seconds = trial.ok() ? trial.seconds() : INFINITY;
    ++searched.trial_count;
    if (!trial.ok() && searched.failure_count++ < static_cast<int64_t>(most_failures_listed))
      searched.failures.push_back(trial);
    if (winners.contains(trial.config)) searched.winners_of_others[trial.config] = trial;
    if (trial.ok() && (seconds < least || searched.trial_count % stride == 0))
      searched.dots.push_back({searched.trial_count, seconds, to_string(trial.config)});
    least = std::min(least, seconds);
    if (searched.trial_count == stride * static_cast<int64_t>(most_dots)) {
      thin_out(searched.dots);
      stride *= 2;
    }
    const auto& grid = searched.grid;
    if (grid.size() == 2 && trial.config.contains(grid[0]) && trial.config.contains(grid[1])) {
      double& cell = searched.grid_seconds.try_emplace({trial.config.at(grid[0]), trial.config.at(grid[1])}, seconds)
                         .first->second;
      cell = std::min(cell, seconds);
    }
  });
}

}  // namespace

std::vector<DeviceReport> gather_reports(const Database& database, const std::vector<DeviceInfo>& devices,
                                         const KernelOf& kernel_of) {
  std::vector<DeviceReport> reports;
  std::map<std::string, std::set<Config>> winners;  // by the kernel's hash
  for (const DeviceInfo& device : devices) {
    DeviceReport& report = reports.emplace_back(DeviceReport{device, database.measured(device)});
    const Catalog own({device}, database.entries({device.model(), ""}));
    for (const Question& question : database.questions({device.model(), ""})) {
      const Searched& searched = report.searches.emplace_back(judge_search(database, question, device, own, kernel_of));
      if (searched.is_current()) winners[question.hash].insert(searched.result->plan.config);
    }
    std::ranges::stable_sort(report.searches, {}, [](const Searched& searched) {
      const Question& question = searched.question;
      return std::tuple(!searched.is_current(), question.kernel, question.shape, question.scenario);
    });
  }
  for (DeviceReport& report : reports) {
    for (Searched& searched : report.searches) read_trials(database, searched, winners[searched.question.hash]);
  }
  return reports;
}

}  // namespace hnstune::cli
