#include "api/tune.hpp"

#include "api/budget.hpp"
#include "api/devices.hpp"
#include "api/family.hpp"

namespace hnstune {
namespace {

void warn_of_namesake(const Database& database, const DeviceInfo& device, const Workload& workload,
                      const Control& control) {
  if (workload.traits().spec.empty()) return;
  for (const Entry& entry : database.entries({device.model(), workload.traits().name})) {
    if (entry.question.hash == workload.traits().hash) continue;
    if (const Result result = entry.result(); is_namesake(result, workload)) {
      return control.warn(
          fmt::format("{} has the name {} too. Both keep their winners, but a lookup by that name alone "
                      "is refused; give one of them a Name.",
                      result.spec, workload.traits().name));
    }
  }
}

/// Shapes of one workload that share their results, or a single one.
struct Task {
  std::shared_ptr<const Workload> workload;
  std::vector<Shape> shapes;

  /// As a multiple of one size's time.
  [[nodiscard]] double length() const {
    const auto sizes = static_cast<double>(shapes.size());
    return shapes.size() == 1 ? 1 : 1 + follower_share * (sizes - 1) + meeting_share * sizes;
  }
};

std::vector<Task> tasks_for(const Workloads& workloads, const DeviceInfo& device, const std::vector<Shape>& asked) {
  std::vector<Task> tasks;
  for (const auto& workload : workloads) {
    const std::vector<Shape> shapes = shapes_to_tune(*workload, device, asked);
    if (asked.size() > 1 || workload->traits().is_family) {
      if (shapes.size() > max_family_sizes)
        refuse("{} has {} sizes, and a family may have {}; tune fewer, since lookups serve the sizes between.",
               workload->traits().name, shapes.size(), max_family_sizes);
      tasks.push_back({workload, shapes});
      continue;
    }
    for (const Shape& shape : shapes) tasks.push_back({workload, {shape}});
  }
  return tasks;
}

/// Takes tasks one after another, and counts the progress through all of them.
class TaskRunner {
 public:
  TaskRunner(const Database& database, const TuningOptions& options, const TuneObserver& observer, double all_factors)
      : database_(database), options_(options), observer_(observer), all_factors_(all_factors) {}

  void run(RemoteDevice& device, const Task& task) {
    const Workload& workload = *task.workload;
    const double resident = resident_share(workload);
    std::map<Shape, Tuned> answers;
    std::map<Shape, double> lengths;
    Kinship kinship;
    for (const Shape& shape : in_tuning_order(task.shapes)) {
      const double length = lengths[shape] = answers.empty() ? 1 : follower_share;
      answers[shape] = tune_question(device, database_, workload, shape, options_for(task, length), kinship,
                                     watch(task, length * resident));
      kinship.has_winner = kinship.has_winner || answers[shape].result;
    }
    if (task.shapes.size() > 1) meet(device, task, kinship, answers);
    for (const Shape& shape : task.shapes) {
      const Tuned& tuned = answers.at(shape);
      report(tuned, device);
      if (!tuned.result || workload.transfers().empty()) continue;
      report(tune_question(device, database_, workload, shape, options_for(task, lengths[shape]), kinship,
                           watch(task, lengths[shape] * (1 - resident)), &tuned),
             device);
    }
    if (const auto family = results_of(task, answers); family.size() > 1 && observer_.family)
      observer_.family(family, device.info());
  }

  Status status = Status::done;

 private:
  static std::vector<Result> results_of(const Task& task, const std::map<Shape, Tuned>& answers) {
    std::vector<Result> results;
    for (const Shape& shape : task.shapes) {
      if (const auto& result = answers.at(shape).result) results.push_back(*result);
    }
    return results;
  }

  /// A size may take another configuration for its winner, which the others then have to meet too.
  void meet(RemoteDevice& device, const Task& task, Kinship& kinship, std::map<Shape, Tuned>& answers) {
    constexpr int most_passes = 3;
    for (int pass = 0; pass < most_passes && !have_met(results_of(task, answers)); ++pass) {
      const std::vector<Config> field = family_field(database_, results_of(task, answers));
      for (auto& [shape, tuned] : answers) {
        if (!tuned.result) continue;
        tuned = compare_with_rivals(device, database_, *task.workload, tuned, field, options_for(task, meeting_share),
                                    kinship, watch(task, pass == 0 ? meeting_share : 0));
      }
    }
    // A later size may have confined an earlier one's winner.
    for (auto& [shape, tuned] : answers) {
      if (const auto stored = tuned.result ? database_.result(tuned.question) : std::nullopt)
        tuned.result = with_steps(*stored, *task.workload);
    }
  }

  [[nodiscard]] double share_of(const Task& task, double length) const {
    return length * task.workload->traits().time_factor / all_factors_;
  }

  /// The user's seconds are for all tasks, and a spec's for all its sizes.
  [[nodiscard]] TuningOptions options_for(const Task& task, double length) const {
    TuningOptions own = options_;
    own.effort.seconds *= share_of(task, length);
    if (own.effort.seconds > 0 || own.effort.trials > 0) return own;
    own.effort = task.workload->traits().effort;
    own.effort.seconds *= length / task.length();
    return own;
  }

  TrialObserver watch(const Task& task, double length) {
    const double share = share_of(task, length);
    return [this, share, before = std::exchange(done_, done_ + share)](const Question& question, const Trial& trial,
                                                                       double part) {
      observer_.trial(question, trial, before + share * part);
    };
  }

  void report(const Tuned& tuned, const RemoteDevice& device) {
    observer_.answer(tuned, device.info());
    if (!tuned.result) status = Status::no_result;
  }

  const Database& database_;
  const TuningOptions& options_;
  const TuneObserver& observer_;
  double all_factors_, done_ = 0;
};

}  // namespace

std::vector<Shape> shapes_to_tune(const Workload& workload, const DeviceInfo& device, const std::vector<Shape>& asked) {
  std::vector<Shape> shapes;
  for (const Shape& one : asked.empty() ? std::vector<Shape>(1) : asked) {
    for (const Shape& shape : workload.shapes(device, one)) {
      if (std::find(shapes.begin(), shapes.end(), shape) == shapes.end()) shapes.push_back(shape);
    }
  }
  return shapes;
}

Status tune(const Database& database, const std::vector<Instance>& devices, const Workloads& workloads,
            const std::vector<Shape>& asked, const TuningOptions& options, const Control& control,
            const TuneObserver& observer) {
  double all_factors = 0;
  for (const Instance& device : devices) {
    for (const Task& task : tasks_for(workloads, device.info, asked))
      all_factors += task.workload->traits().time_factor * task.length();
  }
  TaskRunner runner(database, options, observer, all_factors);
  for (const Instance& instance : devices) {
    try {
      std::vector<Task> tasks = tasks_for(workloads, instance.info, asked);
      for (Task& task : tasks) {
        task.workload = on_device(task.workload, instance.info);
        for (const Shape& shape : task.shapes) task.workload->require_runnable(instance.info, shape);
      }
      const os::HostLock turn = take_turn(instance, control);
      RemoteDevice device(instance, options.timeout, database, control);
      for (const Task& task : tasks) {
        warn_of_namesake(database, instance.info, *task.workload, control);
        runner.run(device, task);
      }
    } catch (const Error& error) {
      if (devices.size() == 1) throw;
      control.warn(fmt::format("Device {} is given up: {}", instance.index, error.what()));
      runner.status = error.status();
    }
  }
  return runner.status;
}

}  // namespace hnstune
