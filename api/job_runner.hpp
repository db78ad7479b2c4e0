// Runs the many jobs of one command, which write no output of their own: those of the host in this process, so that a
// small one costs next to nothing, and those of the device in a worker that stays.
#pragma once

#include <list>

#include "api/jobs.hpp"

namespace hnstune {

class JobRunner {
 public:
  /// Where jobs run, and their operations and seconds so far.
  struct Site {
    std::string kernel;
    Shape shape;
    Placement placement;
    JobReply total;
  };
  using Observer = std::function<void(const JobProgress&)>;

  JobRunner(const Workspace& workspace, std::string device) : workspace_(workspace), device_(std::move(device)) {}

  Site& host() { return sites_.front(); }
  /// Looks the configuration up on first use.
  Site& device(const std::string& kernel, const Shape& shape);
  [[nodiscard]] const std::list<Site>& sites() const { return sites_; }

  /// The observer sees the reports, and may end the job with an exception, as the workspace's control may.
  template <class Job>
  JobProgress run(Site& site, const Job& job, const Observer& observe) {
    const Observer count = counting(site);
    const Observer report = [&](const JobProgress& progress) {
      count(progress);
      observe(progress);
      workspace_.control.throw_if_stopped();
    };
    JobReply reply;
    if (site.placement.device) {
      // A worker is kept only if its job has ended.
      std::unique_ptr<JobWorker> worker = take_worker(site);
      site.total.config = site.placement.config;
      reply = worker->run(job, report);
      site.total.config = reply.config;
      worker_ = std::move(worker);
    } else {
      std::any kept;
      Engine engine{.report = report, .kept = kept};
      reply.end = run_job(job, engine);
    }
    count(reply.end);
    return reply.end;
  }

 private:
  /// Adds to a site's total what each report of one job has gained on the last.
  static Observer counting(Site& site);
  std::unique_ptr<JobWorker> take_worker(const Site& site);

  const Workspace& workspace_;
  std::string device_;
  std::list<Site> sites_{1};
  std::unique_ptr<JobWorker> worker_;
  const Site* workers_site_ = nullptr;
};

}  // namespace hnstune
