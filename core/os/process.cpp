#include "core/os/process.hpp"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "core/error.hpp"
#include "core/os/starting.hpp"

namespace hnstune::os {
namespace {

/// Above the descriptors that the child is given, so that handing one over cannot close another.
Descriptor high_copy(int fd) { return Descriptor(fcntl(fd, F_DUPFD_CLOEXEC, 10)); }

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

}  // namespace hnstune::os
