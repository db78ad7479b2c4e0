// Starts a worker process, and holds it to deadlines.
#pragma once

#include <sys/types.h>

#include "core/clock.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/json.hpp"

namespace hnstune {

/// Thrown while waiting for a worker once SIGINT or SIGTERM has come.
struct Interrupted {
  int signal;
};

/// The worker crashed or passed a deadline, and is gone.
class WorkerLost : public Error {
 public:
  WorkerLost(Outcome outcome, const std::string& cause) : Error(Status::failed, cause), outcome_(outcome) {}
  [[nodiscard]] Outcome outcome() const { return outcome_; }

 private:
  Outcome outcome_;
};

struct Deadlines {
  Seconds prepare{600}, build{120}, run{20};
};

class Supervisor {
 public:
  using Listener = std::function<void(const Json&)>;

  /// The worker sees only this runtime, or all if it names none. Its results, if any, go to `output_fd`.
  explicit Supervisor(const Runtime& runtime, int output_fd = -1);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  void send(const Json& request);
  void send(const Instance& device, Json request);
  /// Waits for the reply, handing reports of progress to `listener`. Throws the worker's errors as its own.
  Json await(const Deadlines& deadlines, const Listener& listener = {});
  /// Both, for a request that needs the device.
  Json call(const Instance& device, Json request, const Deadlines& deadlines, const Listener& listener = {});

 private:
  /// Returns the wait status.
  int stop();
  [[nodiscard]] std::string last_words() const;

  Descriptor channel_, log_;
  pid_t pid_ = -1;
};

}  // namespace hnstune
