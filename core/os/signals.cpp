#include "core/os/signals.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <atomic>
#include <thread>

#include "core/os/files.hpp"
#include "core/os/starting.hpp"

namespace hnstune::os {
namespace {

/// How signals were before `watch_signals`, and where they go while a command runs.
struct {
  sigset_t blocked;
  void (*on_file_limit)(int) = SIG_DFL;
  void (*on_child)(int) = SIG_DFL;
  std::atomic<int> command = 0, relay = -1;
} inherited;

/// False if there is no command.
bool pass_on(const siginfo_t& sent) {
  const int command = inherited.command;
  if (command != 0 && sent.si_pid != command)
    std::ignore = write(inherited.relay, &sent.si_signo, sizeof sent.si_signo);
  return command != 0;
}

/// The whole life of a forked process, which is told of the signals that its parent gets, until a zero. One that it
/// gets too was sent to the whole group, and has reached the command already.
[[noreturn]] void relay_signals(int from_parent, int command) {
  using Clock = std::chrono::steady_clock;
  constexpr timespec look{0, 20'000'000};
  constexpr std::chrono::milliseconds one_event{200};  // `timeout` sends both ways.
  prctl(PR_SET_NAME, "signal-relay");                  // Whoever signals hnstune by name must not hit this too.
  std::array<Clock::time_point, NSIG> to_group{};
  for (int signal = 0; read(from_parent, &signal, sizeof signal) > 0;) {
    if (signal == 0) _exit(0);
    const sigset_t one = set_of({signal});
    if (sigtimedwait(&one, nullptr, &look) == signal) to_group.at(signal) = Clock::now();
    if (Clock::now() - to_group.at(signal) > one_event) ::kill(command, signal);
  }
  ::kill(command, SIGKILL);  // As the parent was.
  _exit(0);
}

/// Passes signals on to a command while it lives.
class Relay {
 public:
  explicit Relay(int command) {
    std::array<int, 2> ends{-1, -1};  // They stay open, since a signal may be on its way at any time.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    id_ = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
    if (id_ == 0) {
      close(ends[1]);
      relay_signals(ends[0], command);
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    inherited.relay = ends[1];
    inherited.command = command;
    struct sigaction passing {};
    passing.sa_sigaction = [](int, siginfo_t* sent, void*) { pass_on(*sent); };
    passing.sa_flags = SA_SIGINFO | SA_RESTART;
    for (const int signal : {SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM}) sigaction(signal, &passing, nullptr);
  }
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;

  ~Relay() {
    // A Ctrl-C that has ended the command may only now come through here.
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    inherited.command = 0;
    if (const int end = 0; id_ > 0 && write(inherited.relay, &end, sizeof end) > 0) waitpid(id_, nullptr, 0);
  }

 private:
  int id_;
};

Exit not_started(const std::string& program, int error) {
  return {error == ENOENT ? 127 : 126, 0,
          fmt::format("Cannot start {}: {}; check its name and its rights.", program, std::strerror(error))};
}

}  // namespace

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

Exit run_program(std::vector<std::string> command, const std::map<std::string, std::string>& variables) {
  std::vector<std::string> environment = environment_with(variables);
  const std::vector<char*> arguments = pointers_to(command);
  const std::vector<char*> settings = pointers_to(environment);
  // The child waits for a word that the relay is there, and answers only if it cannot start the command.
  std::array<int, 2> ends{-1, -1};
  const int id = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0 ? fork() : -1;
  if (id < 0) return not_started(command[0], errno);
  int error = 0;
  close(ends[id == 0 ? 0 : 1]);
  if (id == 0) {
    if (read(ends[1], &error, sizeof error) <= 0) _exit(1);
    std::signal(SIGXFSZ, inherited.on_file_limit);
    std::signal(SIGCHLD, inherited.on_child);
    sigprocmask(SIG_SETMASK, &inherited.blocked, nullptr);
    execvpe(arguments[0], arguments.data(), settings.data());
    error = errno;
    _exit(write(ends[1], &error, sizeof error) > 0 ? 0 : 1);
  }
  const Descriptor child(ends[0]);
  siginfo_t ending{};
  {
    const Relay relay(id);
    send(child.get(), &error, sizeof error, MSG_NOSIGNAL);
    waitid(P_PID, id, &ending, WEXITED | WNOWAIT);  // Until it is reaped, its id is nobody else's.
  }
  waitpid(id, nullptr, 0);
  if (recv(child.get(), &error, sizeof error, MSG_DONTWAIT) > 0) return not_started(command[0], error);
  return ending.si_code == CLD_EXITED ? Exit{ending.si_status} : Exit{128 + ending.si_status, ending.si_status};
}

}  // namespace hnstune::os
