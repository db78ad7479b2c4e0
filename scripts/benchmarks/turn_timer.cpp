// Checks configurations of a built-in kernel, then times them run by run in turns, so that all meet the same load.
// Usage: turn_timer DEVICE KERNEL SIZE ROUNDS CONFIGS. The configurations are a JSON list, and so are their seconds.
#include <iostream>

#include "api/device_evaluator.hpp"
#include "api/devices.hpp"
#include "api/selection.hpp"
#include "core/json.hpp"

int main(int count, char** arguments) try {
  using namespace hnstune;
  if (count != 6) refuse("Usage: turn_timer DEVICE KERNEL SIZE ROUNDS CONFIGS");
  const Workspace workspace;
  const Instance instance = open_devices(workspace, arguments[1]).at(0);
  const auto workload = Selection{.kernels = {arguments[2]}}.workloads({}).at(0);
  const size_t rounds = std::stoul(arguments[4]);
  const auto configs = Json::parse(arguments[5]).get<std::vector<Config>>();

  const Database database = workspace.read_db();
  const os::HostLock turn = take_turn(instance, workspace.control);
  RemoteDevice device(instance, remote::Deadlines{}.run, database, workspace.control);
  DeviceEvaluator evaluator(device, *workload, parse_shape(arguments[3]), Scenario::resident, 0);
  std::vector<std::vector<double>> seconds(configs.size());
  for (size_t round = 0; round <= rounds; ++round) {
    for (size_t place = 0; place < configs.size(); ++place) {
      const size_t i = (round + place) % configs.size();
      const Trial trial = evaluator.evaluate({.config = configs[i], .check = round == 0, .samples = 1});
      if (!trial.ok()) fail(Status::no_result, "{} fails: {}", to_string(configs[i]), trial.cause);
      if (round > 0) seconds[i].push_back(trial.seconds());
    }
  }
  std::cout << Json(seconds) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
