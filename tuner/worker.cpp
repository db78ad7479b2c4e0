#include "tuner/worker.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

#include "core/error.hpp"
#include "probe/devices.hpp"
#include "probe/inspect.hpp"
#include "probe/measure.hpp"
#include "tuner/channel.hpp"
#include "tuner/examiner.hpp"

namespace hnstune {
namespace {

void tell_supervisor(const Json& message) { send_message(worker_channel_fd, message); }

class Worker {
 public:
  explicit Worker(const WorkerServices& services) : services_(services) {}

  Json answer(const Json& request) {
    const std::string task = request.at("do");
    if (task == "enumerate") return enumerate();
    if (task == "kernel") return inspect_kernel(session(request), *workload(request));
    if (task == "flags") return try_memory_flags(session(request));
    if (task == "measure") return measure_device(session(request));
    if (task == "evaluate") return evaluate(request);
    if (task == "build")
      return session(request).kernel(workload(request)->traits().source, request.at("options"),
                                     request.at("entry"))() != nullptr;
    return services_.job(request, {[&]() -> Session& { return session(request); },
                                   [](const Json& progress) {
                                     tell_supervisor({{"progress", progress}});
                                   }});
  }

 private:
  static Json enumerate() {
    std::vector<Snapshot> snapshots;
    for (const cl::Device& device : loaded_devices()) {
      snapshots.push_back(describe_device(device()));
      snapshots.back().instance.ordinal = static_cast<int>(snapshots.size() - 1);
    }
    return snapshots;
  }

  Session& session(const Json& request) {
    if (session_) return *session_;
    const std::vector<cl::Device> devices = loaded_devices();
    const size_t ordinal = request.at("ordinal");
    const DeviceInfo info = ordinal < devices.size() ? describe_device(devices[ordinal]()).instance.info : DeviceInfo{};
    if (info.model() != request.at("model"))
      fail(Status::no_device, "The device is gone; check it with 'hnstune probe'.");
    return session_.emplace(devices[ordinal], info, [](Phase phase) { tell_supervisor({{"phase", phase}}); });
  }

  const std::shared_ptr<const Workload>& workload(const Json& request) {
    if (!workload_ || workload_->traits().hash != request.at("hash"))
      workload_ = services_.workload(request.at("kernel"), request.at("spec"));
    if (workload_->traits().hash != request.at("hash"))
      fail(Status::failed, "The kernel's files changed during the run; start it again.");
    return workload_;
  }

  Json evaluate(const Json& request) {
    if (!examiner_) examiner_.emplace(session(request));
    Request candidate{request.at("config"), request.at("best_seconds"), request.at("check"), request.at("samples")};
    if (request.contains("fresh")) candidate.fresh = request["fresh"].get<Shape>();
    const Trial trial = examiner_->examine(workload(request), request.at("shape"), request.at("seed"),
                                           request.at("scenario"), candidate);
    return {{"trial", trial}, {"damaged", examiner_->damaged()}};
  }

  const WorkerServices& services_;
  std::optional<Session> session_;
  std::shared_ptr<const Workload> workload_;
  std::optional<Examiner> examiner_;
};

}  // namespace

void serve_supervisor(int parent, const WorkerServices& services) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) return;
  prctl(PR_SET_NAME, "hnstune-worker");
  // Ctrl-C reaches the whole process group. Blocked, unlike ignored, it stays harmless when a driver sets a handler.
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGINT);
  sigprocmask(SIG_BLOCK, &blocked, nullptr);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  for (const int fd : {worker_channel_fd, worker_output_fd}) fcntl(fd, F_SETFD, FD_CLOEXEC);

  Worker worker(services);
  const auto tell_error = [](Status status, const std::string& sentence) {
    tell_supervisor({{"status", status}, {"error", sentence}});
  };
  while (const auto request = receive_message(worker_channel_fd)) {
    try {
      tell_supervisor({{"reply", worker.answer(*request)}});
    } catch (const Error& error) {
      tell_error(error.status(), error.what());
    } catch (const cl::Error& error) {
      tell_error(Status::failed,
                 fmt::format("The driver gave up: {}; check the device with 'hnstune probe'.", describe(error)));
    } catch (const std::bad_alloc&) {
      tell_error(Status::failed, "The host ran out of memory; try a smaller size.");
    } catch (const std::exception& error) {
      tell_error(Status::failed, error.what());
    }
  }
}

}  // namespace hnstune
