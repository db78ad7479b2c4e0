#include "cli/jobs.hpp"

#include <unistd.h>

#include "cli/present.hpp"
#include "cli/progress.hpp"

namespace hnstune::cli {

void add_job_options(CLI::App& command, JobOptions& options) {
  command.add_option("--device", options.device, "An index, or a piece of the name")->capture_default_str();
  command.add_option("--engine", options.engine, "auto keeps a tiny job on the host")
      ->check(CLI::IsMember({"auto", "device", "host"}))
      ->capture_default_str();
  command.add_option("-o,--out", options.output, "A file for the result, written only if all goes well");
}

Placement place_job(const Context& context, const JobOptions& options, bool tiny, const std::string& kernel,
                    const Shape& shape) {
  if (options.engine == "host" || (options.engine == "auto" && tiny)) return {};
  if (options.device == "all") refuse("A job runs on one device; give its index.");
  const Instance device = open_devices(context, options.device).front();
  const KernelRef wanted(kernel);
  const Catalog catalog = load_catalog(context.read_db(), kernel);
  // The round trip's winner knows the buffers, which matter only where data streams.
  const bool streams = wanted.workload->work(shape).bytes > 0;
  for (const Scenario scenario : {streams ? Scenario::roundtrip : Scenario::resident, Scenario::resident}) {
    const auto answer = catalog.find({device.info, kernel, wanted.hash(catalog, device.info), shape, scenario});
    if (!answer || answer->match == Match::only_default) continue;
    return {device, answer->result.plan.config, answer->result.question.shape,
            "the stored winner, " + to_string(answer->match)};
  }
  return {device, wanted.workload->guesses(device.info, shape).front(), shape,
          fmt::format("a guess; 'hnstune tune --kernel {}' finds the best", kernel)};
}

Json run_job(const Placement& placement, const JobOptions& options, Json request, const std::string& unit,
             const Supervisor::Listener& listener) {
  std::optional<OutputFile> file;
  if (!options.output.empty()) file.emplace(options.output);
  const Instance device = placement.device.value_or(Instance{});
  if (placement.device) request["config"] = placement.config;
  const Stopwatch watch;
  Json reply;
  {
    ProgressBar bar;
    Supervisor worker(device.runtime, file ? file->fd() : STDOUT_FILENO);
    // Reading and writing may wait on a pipe for as long as its other end likes.
    reply = worker.call(device, request, {Seconds(1e9), Deadlines{}.build, Seconds(300)}, [&](const Json& progress) {
      if (progress.contains("warning")) return warn(progress["warning"]);
      if (listener) listener(progress);
      if (file || listener || isatty(STDOUT_FILENO) == 0) bar.show(progress.at("done"), request.at("do"));
    });
  }
  if (file) file->commit();
  const double operations = reply.at("operations");
  const std::string place = placement.device
                                ? fmt::format("device {}, {}, with {} ({})", device.index, device.info.title(),
                                              to_string(reply.at("config").get<Config>()), placement.origin)
                                : "the host";
  spdlog::info("Ran on {}: {}, {:.2f} s in all.", place,
               rate_text(operations / std::max(reply.at("seconds").get<double>(), 1e-9), unit), watch.seconds());
  return reply;
}

Json run_job_in_worker(const Json& request, const JobContext& context) {
  Engine engine;
  if (request.contains("config")) engine = {&context.session(), request["config"]};
  const std::string job = request.at("do");
  Json reply = Json::object();
  const JobTotals totals = (job == "weights"   ? weights_in_worker
                            : job == "hamming" ? hamming_in_worker
                                               : hns_in_worker)(request, engine, context, reply);
  reply.update({{"config", engine.config}, {"operations", totals.operations}, {"seconds", totals.seconds}});
  return reply;
}

}  // namespace hnstune::cli
