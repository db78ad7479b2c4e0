#include "api/job_runner.hpp"

namespace hnstune {

JobRunner::Site& JobRunner::device(const std::string& kernel, const Shape& shape) {
  for (Site& site : sites_) {
    if (site.kernel == kernel && site.shape == shape) return site;
  }
  return sites_.emplace_back(Site{kernel, shape, place_job(workspace_, device_, kernel, shape)});
}

JobRunner::Observer JobRunner::counting(Site& site) {
  return [&total = site.total.end, before = site.total.end](const JobProgress& progress) {
    total.operations = before.operations + progress.operations;
    total.seconds = before.seconds + progress.seconds;
  };
}

std::unique_ptr<JobWorker> JobRunner::take_worker(const Site& site) {
  if (std::exchange(workers_site_, &site) != &site) worker_.reset();
  return worker_ ? std::move(worker_) : std::make_unique<JobWorker>(site.placement, -1, workspace_.control);
}

}  // namespace hnstune
