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

  /// Starts as many of `limit` as may start at once, all on this build: a first one takes as long as several others.
  void warm_up(size_t limit, const std::string& key, const remote::Build& build);
  /// Whether one of `limit` is idle, or may be started. Up to as many again may be busy with builds that crawl.
  bool has_room(size_t limit);
  /// Needs room. A key stands for all configurations that compile alike.
  void start(const std::string& key, const remote::Build& build);

  [[nodiscard]] bool is_built(const std::string& key) const { return built_.contains(key); }
  [[nodiscard]] bool is_building(const std::string& key) const;
  /// Once for each key; after that its seconds are zero.
  Built take(const std::string& key);

  /// Lets them work until one is done, or for a moment.
  void wait();
  /// Takes them off the processor until the next `wait`.
  void pause();
  /// Nobody waits for the builds that are under way. Each is ended once it has taken two seconds; before that,
  /// finishing it costs less than a new builder.
  void abandon();
  /// Whether the system has refused one, after which there are none.
  [[nodiscard]] bool cannot_start() const { return cannot_start_; }

 private:
  struct Builder {
    Builder(const Runtime& runtime, const Control& control) : worker(runtime, control, -1, os::Group::own) {}

    [[nodiscard]] double seconds() const { return before_pause + (running ? running->seconds() : 0); }

    remote::Supervisor worker;
    bool busy = false, is_new = true, is_abandoned = false;
    std::string key;
    double before_pause = 0;
    std::optional<Stopwatch> running;  ///< nothing while it is paused
  };

  [[nodiscard]] size_t crawling() const;
  [[nodiscard]] bool may_start_another(size_t limit) const;
  void add(const std::string& key, const remote::Build& build);
  void assign(Builder& builder, const std::string& key, const remote::Build& build);
  void collect();
  /// Returns whether it is still of use.
  bool hear_from(Builder& builder);

  const Instance& device_;
  const Control& control_;
  std::list<Builder> builders_;
  std::map<std::string, Built> built_;
  bool cannot_start_ = false;
  double waited_ = 0;  ///< seconds, while none was starting
  double longest_build_ = 0;
};

}  // namespace hnstune
