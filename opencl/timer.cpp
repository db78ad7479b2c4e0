#include "opencl/timer.hpp"

#include "core/clock.hpp"

namespace hnstune {

Timer::Reading Timer::read(const Launches& launches, int runs) {
  session_.announce(Phase::run);
  Launcher launcher{session_.queue()};
  const Stopwatch watch;
  for (int i = 0; i < runs; ++i) launches(launcher);
  launcher.wait();
  Reading reading{0, watch.seconds(), runs};
  cl_ulong start = 0;
  cl_ulong end = 0;
  if (clGetEventProfilingInfo(launcher.first(), CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr) ==
          CL_SUCCESS &&
      clGetEventProfilingInfo(launcher.last(), CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr) == CL_SUCCESS &&
      end > start) {
    reading.events = static_cast<double>(end - start) * 1e-9;
  }
  return reading;
}

Timer::Reading Timer::read_batch(const Launches& launches) {
  constexpr double long_enough = 4e-3;
  Reading reading = read(launches, 1);
  while (reading.host < long_enough && reading.runs < 4096) reading = read(launches, reading.runs * 4);
  return reading;
}

double Timer::time(const Launches& launches) {
  // A busy host can stretch one batch, so events get several chances to agree with it.
  for (int chances = 4; !trusted_; --chances) {
    const Reading batch = read_batch(launches);
    const bool agree = batch.events > 0.7 * batch.host && batch.events < 1.1 * batch.host;
    if (agree || chances == 1 || batch.host > 1) trusted_ = agree;
  }
  if (*trusted_) return read(launches, 1).events;
  const Reading batch = read_batch(launches);
  return batch.host / batch.runs;
}

}  // namespace hnstune
