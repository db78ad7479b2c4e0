// Starts a worker process, and holds it to deadlines.
#pragma once

#include "core/control.hpp"
#include "core/os/process.hpp"
#include "tuner/remote/messages.hpp"

namespace hnstune::remote {

/// A program or folder that lies beside this code in a build or a bundle, and beside the library once installed.
std::filesystem::path installed_part(const std::string& name, const char* other_remedy = "");

/// The worker crashed or passed a deadline, and is gone.
class WorkerLost : public Error {
 public:
  WorkerLost(Outcome outcome, const std::string& cause, std::string culprit, bool in_run = false)
      : Error(Status::failed, cause), outcome(outcome), culprit(std::move(culprit)), in_run(in_run) {}

  Outcome outcome;
  std::string culprit;  ///< what it was running, if not the candidate or the job
  bool in_run;          ///< whether it passed the deadline of a run
};

/// The cause of a timeout.
std::string overdue(Activity activity, Seconds allowed);

struct Deadlines {
  Seconds prepare{600}, build{120}, run{20};
};

class Supervisor {
 public:
  using Listener = std::function<void(const Json& report)>;

  /// The worker sees only this runtime, or all if it names none. Its results, if any, go to `output_fd`.
  Supervisor(const Runtime& runtime, const Control& control, int output_fd = -1, os::Group group = os::Group::parents);

  [[nodiscard]] const os::Child& process() const { return child_; }

  template <class Message>
  void send(const Instance& device, const Message& message) {
    Envelope envelope{Message::task, device.ordinal, device.info.model(), {}, device.info.units};
    if constexpr (!std::is_empty_v<Message>) envelope.body = message;
    post(envelope);
  }

  /// Throws the worker's errors as its own.
  template <class Message>
  typename Message::Reply await(const Deadlines& deadlines, const Listener& listener = {}) {
    return next_reply(deadlines, listener).template get<typename Message::Reply>();
  }

  /// Without waiting, where only the fact matters. Throws as `await` does.
  bool has_replied();

  template <class Message>
  typename Message::Reply call(const Instance& device, const Message& message, const Deadlines& deadlines,
                               const Listener& listener = {}) {
    send(device, message);
    return await<Message>(deadlines, listener);
  }

 private:
  void post(const Envelope& envelope);
  /// Throws in place of an error.
  Note next_note(const std::string& culprit);
  Json next_reply(const Deadlines& deadlines, const Listener& listener);
  [[noreturn]] void report_death(const std::string& culprit);

  const Control& control_;
  os::Child child_;
};

}  // namespace hnstune::remote
