// The signals that ask a program to end, and a command that it runs in its place and hands them to.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace hnstune::os {

/// For a program, before it starts any thread: has a thread call `handler` for each request to end. Past a limit on
/// file sizes, a write then fails and raises no signal.
void watch_signals(std::function<void(int signal)> handler);
/// From now on, a write to a pipe that nobody reads fails and raises no signal.
void outlive_readers();
/// Leaves no core file.
[[noreturn]] void end_by_signal(int signal);

struct Exit {
  int status = 0;       ///< as a shell gives it
  int signal = 0;       ///< that ended it
  std::string failure;  ///< a sentence, if it could not be started
};

/// Runs a command in this program's place, with its streams and the signals that it was started with, and waits. A
/// request to end is meanwhile the command's, and does not reach the handler of `watch_signals`.
Exit run_program(std::vector<std::string> command, const std::map<std::string, std::string>& variables);

}  // namespace hnstune::os
