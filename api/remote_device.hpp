// A device as the process that tunes sees it: through a worker, which is replaced when it is lost or may be harmed.
#pragma once

#include "api/builders.hpp"
#include "api/ceilings.hpp"
#include "opencl/workload.hpp"

namespace hnstune {

remote::KernelId id_of(const Workload& workload);

class RemoteDevice {
 public:
  /// `timeout` is for one run of a candidate.
  RemoteDevice(Instance instance, Seconds timeout, const Database& database, const Control& control)
      : instance_(std::move(instance)), timeout_(timeout), control_(control), ceilings_(*this, database) {}

  [[nodiscard]] const Instance& instance() const { return instance_; }
  [[nodiscard]] const DeviceInfo& info() const { return instance_.info; }
  [[nodiscard]] Seconds timeout() const { return timeout_; }
  [[nodiscard]] const Control& control() const { return control_; }

  /// Throws WorkerLost, once a fresh worker has been lost too for a reason of its own: an earlier candidate's stray
  /// write, or somebody's kill, may be what ended the first. `patience` shortens the timeout.
  template <class Message>
  typename Message::Reply call(const Message& message, Seconds patience = Seconds::max()) {
    constexpr bool runs_users_code =
        std::is_same_v<Message, remote::Evaluate> || std::is_same_v<Message, remote::Examine>;
    // They would take the cores that are timed.
    if (info().is_cpu() && !std::is_same_v<Message, remote::Examine>) builders_.pause();
    typename Message::Reply reply{};
    with_worker([&](remote::Supervisor& worker) {
      reply = worker.call(
          instance_, message,
          {.run = runs_users_code ? std::min(timeout_, patience) : std::max(timeout_, remote::Deadlines{}.run)});
    });
    return reply;
  }
  void replace_worker() { worker_.reset(); }
  Builders& builders() { return builders_; }

  /// Tried once, so that all timings are by one clock.
  bool events_are_true();
  /// True until `doubt_group_limit` has shown that the driver understates CL_KERNEL_WORK_GROUP_SIZE.
  [[nodiscard]] bool group_limit_binds() const { return !understates_group_limit_.value_or(false); }
  void doubt_group_limit();

  Ceilings& ceilings() { return ceilings_; }

 private:
  void with_worker(const std::function<void(remote::Supervisor&)>& use);

  Instance instance_;
  Seconds timeout_;
  const Control& control_;
  std::optional<remote::Supervisor> worker_;
  Builders builders_{instance_, control_};
  std::optional<bool> events_are_true_, understates_group_limit_;
  Ceilings ceilings_;
};

}  // namespace hnstune
