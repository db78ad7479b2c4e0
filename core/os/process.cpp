#include "core/os/process.hpp"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <thread>

#include "core/error.hpp"

namespace hnstune::os {
namespace {

/// Above the descriptors that the child is given, so that handing one over cannot close another.
Descriptor high_copy(int fd) { return Descriptor(fcntl(fd, F_DUPFD_CLOEXEC, 10)); }

std::vector<std::string> environment_with(const std::map<std::string, std::string>& changes) {
  std::vector<std::string> variables;
  for (char** at = environ; *at != nullptr; ++at) {
    if (!changes.contains(std::string(*at, std::strcspn(*at, "=")))) variables.emplace_back(*at);
  }
  for (const auto& [name, value] : changes) variables.push_back(fmt::format("{}={}", name, value));
  return variables;
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> list(strings.size() + 1);
  std::transform(strings.begin(), strings.end(), list.begin(), [](std::string& s) { return s.data(); });
  return list;
}

sigset_t set_of(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

void leave_no_core() {
  const rlimit none{0, 0};
  setrlimit(RLIMIT_CORE, &none);
}

/// How signals were before `watch_signals`, and the command that they are for.
struct {
  sigset_t blocked;
  void (*on_file_limit)(int) = SIG_DFL;
  void (*on_child)(int) = SIG_DFL;
  std::atomic<int> command = 0;
} inherited;

/// False if there is no command.
bool pass_on(const siginfo_t& sent) {
  const int command = inherited.command;
  // What the terminal sends reaches the whole group, but for the hang-up of a session's leader.
  const bool by_terminal =
      sent.si_code == SI_KERNEL && sent.si_signo != SIGALRM && (sent.si_signo != SIGHUP || getsid(0) != getpid());
  if (command != 0 && !by_terminal && sent.si_pid != command) ::kill(command, sent.si_signo);
  return command != 0;
}

}  // namespace

Child::Child(const std::filesystem::path& program, const std::string& argument,
             const std::map<std::string, std::string>& variables, int output_fd, Group group)
    : log_(high_copy(Descriptor(memfd_create("log", MFD_CLOEXEC)).get())), leads_group_(group == Group::own) {
  std::array<int, 2> ends{-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  channel_ = high_copy(Descriptor(ends[0]).get());
  const Descriptor far_end = high_copy(Descriptor(ends[1]).get());
  const Descriptor output = high_copy(output_fd < 0 ? log_.get() : output_fd);
  fcntl(log_.get(), F_SETFL, O_APPEND);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int error = 0;
  for (const auto& [from, to] : {std::pair{log_.get(), STDOUT_FILENO},
                                 {log_.get(), STDERR_FILENO},
                                 {far_end.get(), child_channel},
                                 {output.get(), child_output}}) {
    error = std::max(error, posix_spawn_file_actions_adddup2(&actions, from, to));
  }
  std::vector<std::string> arguments{program, argument, std::to_string(getpid())};
  std::vector<std::string> environment = environment_with(variables);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, leads_group_ ? POSIX_SPAWN_SETPGROUP : 0);
  if (error == 0) {
    error = posix_spawn(&id_, program.c_str(), &actions, &attributes, pointers_to(arguments).data(),
                        pointers_to(environment).data());
  }
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail(Status::failed, "Cannot start {}: {}.", program.string(), std::strerror(error));
}

void Child::signal(int number) const {
  if (id_ > 0) ::kill(leads_group_ ? -id_ : id_, number);
}

void Child::pause() const { signal(SIGSTOP); }
void Child::resume() const { signal(SIGCONT); }
void Child::doom() const { signal(SIGKILL); }

Ending Child::kill() {
  if (id_ < 0) return {};
  int status = 0;
  // An application that reaps all children may have taken it already, and then the id is no longer ours.
  if (waitpid(id_, &status, WNOHANG) == 0) {
    doom();
    while (waitpid(id_, &status, 0) < 0 && errno == EINTR) continue;
  }
  id_ = -1;
  if (!WIFSIGNALED(status)) return {false, fmt::format("exit status {}", WEXITSTATUS(status))};
  return {WTERMSIG(status) == SIGPIPE, sigdescr_np(WTERMSIG(status)) != nullptr ? sigdescr_np(WTERMSIG(status)) : "?"};
}

std::string Child::printed() const {
  std::string tail(2000, '\0');
  const off_t start = std::max<off_t>(lseek(log_.get(), 0, SEEK_END) - std::ssize(tail), 0);
  tail.resize(std::max<ssize_t>(pread(log_.get(), tail.data(), tail.size(), start), 0));
  return tail;
}

void Child::forget_printed() const { std::ignore = ftruncate(log_.get(), 0); }

bool settle_as_child(int parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Ctrl-C reaches the whole process group. Blocked, unlike ignored, it stays harmless when a driver sets a handler.
  const sigset_t blocked = set_of({SIGINT});
  sigprocmask(SIG_SETMASK, &blocked, nullptr);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);  // Drivers wait for their linkers.
  leave_no_core();
  for (const int fd : {child_channel, child_output}) fcntl(fd, F_SETFD, FD_CLOEXEC);
  return getppid() == parent;
}

Exit run_program(std::vector<std::string> command, const std::map<std::string, std::string>& variables) {
  std::vector<std::string> environment = environment_with(variables);
  const std::vector<char*> arguments = pointers_to(command);
  const std::vector<char*> settings = pointers_to(environment);
  std::array<int, 2> ends{-1, -1};
  const int id = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  int error = errno;
  if (id == 0) {
    std::signal(SIGXFSZ, inherited.on_file_limit);
    std::signal(SIGCHLD, inherited.on_child);
    sigprocmask(SIG_SETMASK, &inherited.blocked, nullptr);
    execvpe(arguments[0], arguments.data(), settings.data());
    error = errno;
    _exit(write(ends[1], &error, sizeof error) > 0 ? 0 : 1);
  }
  inherited.command = std::max(id, 0);
  struct sigaction passing {};
  passing.sa_sigaction = [](int, siginfo_t* sent, void*) { pass_on(*sent); };
  passing.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int signal : {SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM}) sigaction(signal, &passing, nullptr);
  close(ends[1]);
  const bool started = id > 0 && read(Descriptor(ends[0]).get(), &error, sizeof error) == 0;
  siginfo_t ending{};
  while (id > 0 && waitid(P_PID, id, &ending, WEXITED | WNOWAIT) < 0 && errno == EINTR) continue;
  // A Ctrl-C that has ended it may only now come through here. Until it is reaped, its id is nobody else's.
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  inherited.command = 0;
  if (id > 0) waitpid(id, nullptr, 0);
  if (!started) {
    return {error == ENOENT ? 127 : 126, 0,
            fmt::format("Cannot start {}: {}; check the name.", command[0], std::strerror(error))};
  }
  return ending.si_code == CLD_EXITED ? Exit{ending.si_status} : Exit{128 + ending.si_status, ending.si_status};
}

void spread_threads() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  int core = -1;
  std::error_code unlisted;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", unlisted)) {
    const int thread = std::stoi(task.path().filename());
    cpu_set_t own;
    if (thread == gettid() || sched_getaffinity(thread, sizeof own, &own) != 0 || !CPU_EQUAL(&own, &allowed)) continue;
    do core = (core + 1) % CPU_SETSIZE;
    while (!CPU_ISSET(core, &allowed));
    CPU_ZERO(&own);
    CPU_SET(core, &own);
    sched_setaffinity(thread, sizeof own, &own);
  }
}

void watch_signals(std::function<void(int)> handler) {
  inherited.on_file_limit = std::signal(SIGXFSZ, SIG_IGN);
  inherited.on_child = std::signal(SIGCHLD, SIG_DFL);
  struct sigaction hangup {};
  sigaction(SIGHUP, nullptr, &hangup);
  sigset_t watched = set_of({SIGINT, SIGTERM});
  if (hangup.sa_handler != SIG_IGN) sigaddset(&watched, SIGHUP);  // As nohup leaves it.
  pthread_sigmask(SIG_BLOCK, &watched, &inherited.blocked);
  std::thread([watched, handler = std::move(handler)] {
    for (siginfo_t sent{};;) {
      if (sigwaitinfo(&watched, &sent) > 0 && !pass_on(sent)) handler(sent.si_signo);
    }
  }).detach();
}

void outlive_readers() { std::signal(SIGPIPE, SIG_IGN); }

void end_by_signal(int signal) {
  leave_no_core();
  const sigset_t one = set_of({signal});
  std::signal(signal, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &one, nullptr);
  std::raise(signal);
  _exit(128 + signal);
}

}  // namespace hnstune::os
