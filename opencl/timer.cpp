#include "opencl/timer.hpp"

#include "core/clock.hpp"

namespace hnstune {
namespace {

/// Host time of which one synchronisation is a small part.
constexpr double long_enough = 4e-3;
constexpr int longest_batch = 4096;

struct Reading {
  double events = 0, host = 0;
  int runs = 1;
};

Reading read_clocks(Session& session, const Timer::Launches& launches, int runs) {
  session.announce(Activity::run);
  Launcher launcher{session.queue()};
  const Stopwatch watch;
  for (int i = 0; i < runs; ++i) launches(launcher);
  launcher.wait();
  const double host = watch.seconds();
  return {launcher.event_seconds(), host, runs};
}

Reading read_batch(Session& session, const Timer::Launches& launches, double seconds) {
  Reading reading = read_clocks(session, launches, 1);
  while (reading.host < seconds && reading.runs < longest_batch)
    reading = read_clocks(session, launches, reading.runs * 4);
  return reading;
}

}  // namespace

bool events_are_true(Session& session) {
  // Load stretches only the host's side, so one batch that agrees is proof, and each next one is longer.
  constexpr int chances = 6;
  constexpr double least_share = 0.7, most_share = 1.1;
  // Copies need no build, and their events come from the same clock as a kernel's.
  constexpr size_t bytes = 2 << 20;
  const cl::Buffer from(session.context(), CL_MEM_READ_WRITE, bytes);
  const cl::Buffer to(session.context(), CL_MEM_READ_WRITE, bytes);
  fill_words(session.queue(), from, 1);
  fill_words(session.queue(), to, 0);
  for (int chance = 0; chance < chances; ++chance) {
    const Reading batch = read_batch(
        session, [&](Launcher& launcher) { launcher.note(enqueue_copy(launcher.queue, from, to, {})); },
        long_enough * (1 + chance));
    if (batch.events == 0) break;
    if (batch.events > least_share * batch.host && batch.events < most_share * batch.host) return true;
  }
  return false;
}

double Timer::time(const Launches& launches, bool repeatable) const {
  if (by_events_) return read_clocks(session_, launches, 1).events;
  const Reading batch = read_batch(session_, launches, repeatable ? long_enough : 0);
  return batch.host / batch.runs;
}

}  // namespace hnstune
