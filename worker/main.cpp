// hnstune-worker: the only program that loads a driver. It answers one supervisor, and never outlives it.
#include <cstdio>

#include "core/os/process.hpp"
#include "core/text.hpp"
#include "jobs/messages.hpp"
#include "kernels/pairs/trial.hpp"
#include "kernels/table.hpp"
#include "opencl/timer.hpp"
#include "probe/devices.hpp"
#include "probe/inspect.hpp"
#include "probe/measure.hpp"
#include "spec/draft/draft.hpp"
#include "spec/draft/types.hpp"
#include "spec/workload.hpp"
#include "worker/examiner.hpp"
#include "worker/rehearsal.hpp"

namespace hnstune::remote {
namespace {

void tell(const Note& note) { send_json(os::child_channel, note); }

class Worker {
 public:
  Json serve(Envelope envelope) {
    envelope_ = std::move(envelope);
    return dispatch<Enumerate, TryMemoryFlags, MeasureDevice, TryEvents, TryLargestGroup, TryUnit, InspectKernel,
                    Examine, TimeHost, Evaluate, Build, InspectPlan, DraftSpec, TypeArguments, RunJob<hns::Job>,
                    RunJob<hamming::Job>, RunJob<weights::Job>, RunJob<min_distance::Job>>();
  }

 private:
  template <class Message, class... Others>
  Json dispatch() {
    if (envelope_.task == Message::task) {
      Message message;
      if constexpr (!std::is_empty_v<Message>) envelope_.body.get_to(message);
      return typename Message::Reply(answer(message));
    }
    if constexpr (sizeof...(Others) > 0) return dispatch<Others...>();
    fail(Status::failed, "The worker does not know the task '{}'.", envelope_.task);
  }

  static HostSurvey answer(Enumerate /*request*/) { return survey_loaded(); }
  TryMemoryFlags::Reply answer(TryMemoryFlags /*request*/) { return try_memory_flags(session()); }
  bool answer(TryEvents /*request*/) { return events_are_true(session()); }
  bool answer(TryLargestGroup /*request*/) { return understates_group_limit(session()); }
  TryUnit::Reply answer(const TryUnit& request) { return try_unit(timing_session(), request.unit, request.timed); }
  Properties answer(const InspectKernel& request) { return inspect_kernel(session(), *workload(request.kernel)); }
  Evaluation answer(const Evaluate& request) { return examiner().evaluate(workload(request.problem.kernel), request); }

  Measured answer(MeasureDevice request) {
    measure_suite(timing_session(), request.suite, request.known);
    return request.known;
  }

  std::vector<std::string> answer(const Examine& request) {
    return examiner().problem(workload(request.problem.kernel), request.problem).examine();
  }

  double answer(const TimeHost& request) {
    return examiner().time_host(workload(request.problem.kernel), request.problem);
  }

  bool answer(const Build& request) {
    const ProblemId& id = request.problem;
    try {
      // Every builder would read all the data for its hash, and what is built for other files is merely not used.
      rehearse(session(),
               workload(id.kernel, spec::Hash::skipped)->plan_as_run(session(), request.config, id.shape, id.seed),
               id.shape);
    } catch (const BuildFailure&) {  // Its trial will tell.
    } catch (const LaunchRefused&) {
    } catch (const cl::Error&) {
    }
    return true;
  }

  Plan answer(const InspectPlan& request) {
    return workload(request.problem.kernel)->inspected_plan(session(), request.config, request.problem.shape);
  }

  Draft answer(const DraftSpec& request) {
    const auto [text, guesses] = spec::draft_spec(
        session(), {request.file, request.folder, request.kernel, request.defines, request.include_folders});
    return {text, guesses};
  }

  Json answer(const TypeArguments& request) {
    return spec::typed_arguments(session(), spec::read_spec(request.spec, &session().info(), spec::Hash::skipped));
  }

  template <class Job>
  JobReply answer(const RunJob<Job>& request) {
    Engine engine{request.on_device ? &session() : nullptr, request.config, os::child_output,
                  [](const JobProgress& progress) {
                    tell({Note::Kind::report, progress});
                  },
                  kept_};
    const JobProgress end = run_job(request.job, engine);
    return {engine.config, end};
  }

  Session& session() {
    if (session_) return *session_;
    const std::vector<cl::Device> devices = loaded_devices();
    const auto ordinal = static_cast<size_t>(envelope_.ordinal);
    DeviceInfo info = ordinal < devices.size() ? describe_device(devices[ordinal]()).instance.info : DeviceInfo{};
    if (info.model() != envelope_.model) fail(Status::no_device, "The device is gone; check it with 'hnstune probe'.");
    info.units = envelope_.units;
    session_.emplace(devices[ordinal], info, [](Activity activity, const std::string& culprit) {
      tell({.kind = Note::Kind::activity, .activity = activity, .text = culprit});
    });
    session_->judge = [](const Outputs& outputs) {
      tell({Note::Kind::question, outputs});
      return receive_json(os::child_channel).value().get<std::string>();
    };
    return *session_;
  }

  /// Left alone, two threads of a CPU runtime may share a core for seconds, which doubles every time.
  Session& timing_session() {
    if (session().info().is_cpu()) os::spread_threads();
    return session();
  }

  Examiner& examiner() { return examiner_ ? *examiner_ : examiner_.emplace(timing_session()); }

  const std::shared_ptr<const Workload>& workload(const KernelId& id, spec::Hash hash = spec::Hash::computed) {
    if (workload_ && hash_ == id.hash) return workload_;
    hash_.clear();
    workload_ = id.spec.empty()
                    ? find_builtin(id.name)
                    : std::make_shared<spec::SpecWorkload>(spec::read_spec(id.spec, &session().info(), hash));
    if (!workload_ || (hash == spec::Hash::computed && workload_->traits().whole_hash() != id.hash))
      fail(Status::failed, "The kernel's files changed during the run; start it again.");
    hash_ = id.hash;
    return workload_;
  }

  Envelope envelope_;
  std::optional<Session> session_;
  std::shared_ptr<const Workload> workload_;
  std::string hash_;  ///< under which `workload_` was asked for
  std::optional<Examiner> examiner_;
  std::any kept_;
};

void serve_supervisor(const std::string& its_version) {
  Worker worker;
  const auto tell_error = [](Status status, const std::string& sentence) {
    tell({.kind = Note::Kind::error, .status = status, .text = sentence});
  };
  while (const auto request = receive_json(os::child_channel)) {
    try {
      if (its_version != HNSTUNE_VERSION)
        fail(Status::failed, "hnstune {} has found the worker of {}; install both again", its_version, HNSTUNE_VERSION);
      tell({Note::Kind::reply, worker.serve(*request)});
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

}  // namespace
}  // namespace hnstune::remote

int main(int argc, char** argv) {
  const auto parent = argc == 3 ? hnstune::parse_number<int>(argv[2]) : std::nullopt;
  if (!parent) {
    std::fputs("hnstune-worker is started by hnstune and its library; run 'hnstune --help'.\n", stderr);
    return static_cast<int>(hnstune::Status::bad_input);
  }
  if (hnstune::os::settle_as_child(*parent)) hnstune::remote::serve_supervisor(argv[1]);
}
