#include "api/tune.hpp"

#include "api/budget.hpp"
#include "api/devices.hpp"

namespace hnstune {
namespace {

void warn_of_namesake(const Database& database, const DeviceInfo& device, const Workload& workload,
                      const Control& control) {
  if (workload.traits().spec.empty()) return;
  for (const Entry& entry : database.entries({device.model(), workload.traits().name})) {
    if (const Result result = entry.result(); is_namesake(result, workload)) {
      return control.warn(
          fmt::format("{} has the name {} too. Both keep their winners, but a lookup by that name alone "
                      "is refused; give one of them a Name.",
                      result.spec, workload.traits().name));
    }
  }
}

}  // namespace

Status tune(const Database& database, const std::vector<Instance>& devices, const Workloads& workloads,
            const Shape& asked, const TuningOptions& options, const Control& control, const TuneObserver& observer) {
  double all_factors = 0;
  for (const Instance& device : devices) {
    for (const auto& workload : workloads)
      all_factors += workload->traits().time_factor * static_cast<double>(workload->shapes(device.info, asked).size());
  }
  Status status = Status::done;
  double done = 0;

  const auto tune_shape = [&](RemoteDevice& device, const Workload& workload, const Shape& shape) {
    const double share = workload.traits().time_factor / all_factors;
    TuningOptions own = options;
    own.effort.seconds *= share;
    const auto tune_scenario = [&](double weight, const Tuned* resident) {
      const auto observe = [&](const Question& question, const Trial& trial, double part) {
        observer.trial(question, trial, done + weight * part);
      };
      Tuned tuned = tune_question(device, database, workload, shape, own, observe, resident);
      observer.answer(tuned, device.info());
      if (!tuned.result) status = Status::no_result;
      done += weight;
      return tuned;
    };
    const Tuned resident = tune_scenario(share * resident_share(workload), nullptr);
    if (resident.result && !workload.transfers().empty())
      tune_scenario(share * (1 - resident_share(workload)), &resident);
  };

  for (const Instance& instance : devices) {
    const os::HostLock turn = take_turn(instance, control);
    RemoteDevice device(instance, options.timeout, database, control);
    try {
      for (const auto& workload : workloads) {
        warn_of_namesake(database, instance.info, *workload, control);
        for (const Shape& shape : workload->shapes(instance.info, asked)) tune_shape(device, *workload, shape);
      }
    } catch (const Error& error) {
      if (devices.size() == 1) throw;
      control.warn(fmt::format("Device {} is given up: {}", instance.index, error.what()));
      status = error.status();
    }
  }
  return status;
}

}  // namespace hnstune
