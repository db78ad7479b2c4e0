// Further workers, which build programs into the driver's cache before their trials need them.
#pragma once

#include <list>

#include "tuner/remote/supervisor.hpp"

namespace hnstune {

class Builders {
 public:
  /// What became of a build. Its failures, but for this one, show when the candidate is built again.
  struct Built {
    double seconds = 0;
    bool timed_out = false;
  };

  Builders(const Instance& device, const Control& control) : device_(device), control_(control) {}
  Builders(const Builders&) = delete;
  Builders& operator=(const Builders&) = delete;
  ~Builders();

  /// Has the first few of `limit` open a GPU, which takes as long as several builds.
  void warm_up(size_t limit);
  /// Whether one of `limit` is idle, or may be started.
  bool has_room(size_t limit);
  /// Needs room. A key stands for all configurations that compile alike.
  void start(const std::string& key, const remote::Build& build);

  /// Whether a build of that key was started.
  [[nodiscard]] bool knows(const std::string& key) const { return built_.contains(key) || is_building(key); }
  [[nodiscard]] bool is_building(const std::string& key) const;
  /// Once for each key; after that its seconds are zero.
  Built take(const std::string& key);

  /// Lets them work until one is done, or for a moment.
  void wait();
  /// Takes them off the processor until the next `wait`.
  void pause();
  /// Ends the builds that are under way.
  void cancel();

 private:
  struct Builder {
    Builder(const Runtime& runtime, const Control& control) : worker(runtime, control, -1, os::Group::own) {}

    [[nodiscard]] double seconds() const { return before_pause + (running ? running->seconds() : 0); }

    remote::Supervisor worker;
    bool busy = true, is_new = true;
    std::string key;  ///< empty while it only opens the device
    double before_pause = 0;
    std::optional<Stopwatch> running{std::in_place};  ///< nothing while it is paused
  };

  [[nodiscard]] bool may_start_another(size_t limit) const;
  void collect();
  /// Returns whether it is still of use.
  bool hear_from(Builder& builder);

  const Instance& device_;
  const Control& control_;
  std::list<Builder> builders_;
  std::map<std::string, Built> built_;
};

}  // namespace hnstune
