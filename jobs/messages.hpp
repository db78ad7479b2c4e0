// Jobs as requests to a worker.
#pragma once

#include "core/json.hpp"
#include "jobs/distance/job.hpp"
#include "jobs/hamming/job.hpp"
#include "jobs/hns/job.hpp"
#include "jobs/weights/job.hpp"

namespace hnstune {

struct JobReply {
  Config config;  ///< that ran
  JobProgress end;
};

template <class Job>
struct RunJob {
  static constexpr const char* task = Job::name;
  using Reply = JobReply;
  Job job;
  bool on_device = false;
  Config config;

  NLOHMANN_DEFINE_TYPE_INTRUSIVE(RunJob, job, on_device, config)
};

HNSTUNE_DECLARE_JSON(JobProgress);
HNSTUNE_DECLARE_JSON(JobReply);
namespace hamming {
HNSTUNE_DECLARE_JSON(Job);
}
namespace hns {
HNSTUNE_DECLARE_JSON(Job);
}
namespace min_distance {
HNSTUNE_DECLARE_JSON(Job);
}
namespace weights {
HNSTUNE_DECLARE_JSON(Job);
}

}  // namespace hnstune
