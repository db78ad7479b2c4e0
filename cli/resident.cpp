#include "cli/resident.hpp"

#include "cli/link.hpp"

namespace hnstune::cli {
namespace {

hamming::Job search_for(hamming::Job job, const Json& request) {
  try {
    job.top = request.value("top", job.top);
    job.radius = request.value("radius", job.radius);
    job.threshold = request.value("threshold", job.threshold);
    job.output = request.at("out");
    job.queries = file_name(request.value("queries", ""));
  } catch (const Json::exception& error) {
    refuse(R"(A search must be one line such as {{"queries": "q.npy", "top": 5, "out": "r.npz"}}: {}.)", error.what());
  }
  if (job.output.empty() || job.queries.path == "-") refuse("A search needs the names of files.");
  job.format = hamming::format_for(job.output, true);
  return job;
}

}  // namespace

void serve_searches(const Context& context, const hamming::Job& set, const Placement& placement) {
  JobWorker worker(placement, -1, context.control);
  worker.run(set, [](const JobProgress& /*progress*/) {});
  for (Json news = Json::object();;) {
    send_event("ready", std::exchange(news, Json::object()));
    const Json request = receive_answer(context.control);
    try {
      ProgressBar bar;
      worker.run(search_for(set, request), [&](const JobProgress& progress) { bar.show(progress.done, "hamming"); });
    } catch (const Error& error) {
      if (error.status() != Status::bad_input) throw;
      news["refusal"] = error.what();
    }
  }
}

}  // namespace hnstune::cli
