#include "tuner/supervisor.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "core/text.hpp"
#include "opencl/session.hpp"
#include "tuner/channel.hpp"

namespace hnstune {
namespace {

volatile std::sig_atomic_t caught_signal = 0;
int live_workers = 0;

/// While a worker lives, a signal unwinds the stack, so that unfinished files are removed. Otherwise it just kills.
void count_workers(int change) {
  live_workers += change;
  for (const int signal : {SIGINT, SIGTERM}) {
    if (live_workers == 0) {
      std::signal(signal, SIG_DFL);
    } else {
      std::signal(signal, [](int number) { caught_signal = number; });
    }
  }
}

/// The two loaders in use read different variables; each ignores the other's.
std::vector<std::string> environment_for(const Runtime& runtime) {
  std::vector<std::string> variables;
  for (char** at = environ; *at != nullptr; ++at) {
    const std::string_view variable = *at;
    if (runtime.library.empty() ||
        !(variable.starts_with("OCL_ICD_VENDORS=") || variable.starts_with("OCL_ICD_FILENAMES="))) {
      variables.emplace_back(variable);
    }
  }
  if (!runtime.library.empty()) {
    variables.push_back("OCL_ICD_VENDORS=" + (runtime.file.empty() ? runtime.library : runtime.file));
    variables.push_back("OCL_ICD_FILENAMES=" + runtime.library);
  }
  return variables;
}

/// Above the descriptors that the worker is given, so that handing one over cannot close another.
Descriptor high_copy(int fd) { return Descriptor(fcntl(fd, F_DUPFD_CLOEXEC, 10)); }

}  // namespace

Supervisor::Supervisor(const Runtime& runtime, int output_fd)
    : log_(high_copy(Descriptor(memfd_create("log", MFD_CLOEXEC)).get())) {
  std::array<int, 2> ends{-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  channel_ = Descriptor(ends[0]);
  const Descriptor far_end = high_copy(Descriptor(ends[1]).get());
  const Descriptor output = high_copy(output_fd < 0 ? log_.get() : output_fd);
  fcntl(log_.get(), F_SETFL, O_APPEND);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, log_.get(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, log_.get(), STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&actions, far_end.get(), worker_channel_fd);
  posix_spawn_file_actions_adddup2(&actions, output.get(), worker_output_fd);
  const auto pointers = [](std::vector<std::string>& strings) {
    std::vector<char*> list(strings.size() + 1);
    std::transform(strings.begin(), strings.end(), list.begin(), [](std::string& s) { return s.data(); });
    return list;
  };
  std::vector<std::string> arguments{"hnstune", "--worker", std::to_string(getpid())};
  std::vector<std::string> variables = environment_for(runtime);
  const int error =
      posix_spawn(&pid_, "/proc/self/exe", &actions, nullptr, pointers(arguments).data(), pointers(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail(Status::failed, "Cannot start a worker process: {}.", std::strerror(error));
  count_workers(1);
}

Supervisor::~Supervisor() { stop(); }

int Supervisor::stop() {
  int status = 0;
  if (pid_ < 0) return status;
  kill(pid_, SIGKILL);
  waitpid(std::exchange(pid_, -1), &status, 0);
  count_workers(-1);
  return status;
}

std::string Supervisor::last_words() const {
  std::string tail(2000, '\0');
  const off_t start = std::max<off_t>(lseek(log_.get(), 0, SEEK_END) - std::ssize(tail), 0);
  tail.resize(std::max<ssize_t>(pread(log_.get(), tail.data(), tail.size(), start), 0));
  return trim(tail).empty() ? "" : fmt::format(" after printing: {}", trim(tail));
}

void Supervisor::send(const Json& request) {
  // A worker that is gone is noticed while waiting for it; what it printed for earlier requests is of no more use.
  std::ignore = ftruncate(log_.get(), 0);
  send_message(channel_.get(), request);
}

Json Supervisor::await(const Deadlines& deadlines, const Listener& listener) {
  Phase phase = Phase::prepare;
  Seconds allowed = deadlines.prepare;
  Seconds grace{0};  // Some drivers finish compiling at the first launch.
  for (Stopwatch watch;;) {
    if (caught_signal != 0) throw Interrupted{caught_signal};
    pollfd waiting{channel_.get(), POLLIN, 0};
    if (poll(&waiting, 1, 50) <= 0) {
      if (watch.seconds() < allowed.count()) continue;
      stop();
      const char* activity = phase == Phase::run ? "the run" : phase == Phase::build ? "the build" : "the driver";
      throw WorkerLost(Outcome::timeout,
                       fmt::format("{} did not end within {}", activity, duration_text(allowed.count())));
    }
    const auto message = receive_message(channel_.get());
    if (!message) {
      const int status = stop();
      if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE) throw Interrupted{SIGPIPE};  // Its reader has had enough.
      const std::string end =
          WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : fmt::format("exit status {}", WEXITSTATUS(status));
      throw WorkerLost(Outcome::crashed, fmt::format("the worker died ({}){}", end, last_words()));
    }
    if (message->contains("reply")) return message->at("reply");
    if (message->contains("error")) throw Error(message->at("status"), message->at("error"));
    if (message->contains("progress") && listener) listener(message->at("progress"));
    if (message->contains("phase")) {
      if (phase == Phase::build) grace += Seconds(watch.seconds());
      phase = message->at("phase");
      allowed = phase == Phase::run     ? deadlines.run + std::exchange(grace, {})
                : phase == Phase::build ? deadlines.build
                                        : deadlines.prepare;
    }
    watch = {};
  }
}

void Supervisor::send(const Instance& device, Json request) {
  request["ordinal"] = device.ordinal;
  request["model"] = device.info.model();
  send(request);
}

Json Supervisor::call(const Instance& device, Json request, const Deadlines& deadlines, const Listener& listener) {
  send(device, std::move(request));
  return await(deadlines, listener);
}

}  // namespace hnstune
