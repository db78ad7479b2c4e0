#include "api/jobs.hpp"

#include "api/devices.hpp"
#include "api/lookup.hpp"

namespace hnstune {

Placement place_job(const Workspace& workspace, const std::string& device, const std::string& kernel,
                    const Shape& shape) {
  if (device == "all") refuse("A job runs on one device; give its index.");
  const Workload& workload = *KernelRef(kernel).workload;
  const Instance instance = open_devices(workspace, device, {KernelRef(kernel).workload}).front();
  const Catalog catalog = load_catalog(workspace.read_db(), kernel);
  // The round trip's winner knows the buffers. The kernels that count bits move little, or have transfers of their own.
  const bool streams = !workload.traits().uses_units;
  Query query{instance.info,
              kernel,
              workload.traits().hash,
              shape,
              Scenario::resident,
              shape,
              [&](const Plan& stored, const Shape& asked) {
                return std::make_shared<const Plan>(workload.plan(stored.config, asked));
              },
              workload.traits().setup};
  for (const Scenario scenario : {streams ? Scenario::roundtrip : Scenario::resident, Scenario::resident}) {
    query.scenario = scenario;
    const auto answer = catalog.find(query);
    if (!answer || answer->match == Match::only_default) continue;
    return {instance, answer->result.plan.config, answer->result.question.shape,
            "the stored winner, " + to_string(answer->match)};
  }
  return {instance, workload.guesses(instance.info, shape).front(), shape,
          fmt::format("a guess; 'hnstune tune --kernel {}' finds the best", kernel)};
}

}  // namespace hnstune
