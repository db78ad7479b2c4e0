#include "probe/meter.hpp"

#include <bit>
#include <numeric>

#include "core/clock.hpp"
#include "core/error.hpp"
#include "core/statistics.hpp"

namespace hnstune {
namespace {

/// Of which the start and the end of a launch are under a hundredth.
constexpr double long_run = 4e-3;
/// The same on a GPU, where no loop has to fill it first.
constexpr double short_run = 1.5e-3;
/// So many runs are enough if they are within `steady` of each other.
constexpr size_t fewest_runs = 3;
constexpr double steady = 0.01;
/// Otherwise there are the usual number, and more while they have taken less than `patience`.
constexpr size_t usual_runs = 5, most_runs = 20;
constexpr double patience = 0.025;
/// Work-groups for each compute unit at which a benchmark stops growing.
constexpr int64_t most_groups = 256;

}  // namespace

Meter::Meter(Session& session, Measured& measured)
    : session_(session),
      measured_(measured),
      timer_(session, events_are_true(session)),
      group_(static_cast<int64_t>(std::bit_floor<uint64_t>(std::min<int64_t>(device().widest_group(), 256)))) {
  measured.events_trusted = timer_.by_events();
}

cl::Buffer Meter::buffer(int64_t bytes) const {
  return {session_.context(), CL_MEM_READ_WRITE, static_cast<size_t>(bytes)};
}

uint32_t Meter::sum_of(const cl::Buffer& from, int64_t count) const {
  const auto values = download(from, count);
  return std::accumulate(values.begin(), values.end(), 0U);
}

double Meter::once(const Timer::Launches& launches) const {
  session_.announce(Activity::run);
  Launcher launcher{session_.queue()};
  const Stopwatch watch;
  launches(launcher);
  launcher.wait();
  return watch.seconds();
}

Benchmark Meter::grow(int64_t most, const std::function<Benchmark(int64_t)>& make) const {
  return grow_to(device().is_cpu() ? long_run : short_run, most, make);
}

Benchmark Meter::grow_to(double seconds, int64_t most, const std::function<Benchmark(int64_t)>& make) const {
  for (int64_t scale = 1;; scale *= 2) {
    Benchmark benchmark = make(scale);
    // A slow run may be a stall, or the driver compiling late, so it takes two to stop.
    const auto is_long = [&] { return once(benchmark.launches) >= seconds; };
    if (scale >= most || (is_long() && is_long())) return benchmark;  // NOLINT(misc-redundant-expression)
  }
}

Benchmark Meter::grow_loop(cl_uint most_turns, const std::function<Benchmark(Load)>& make) const {
  // A CPU's threads end together only if each takes several groups.
  const int64_t items = group_ * device().compute_units * (device().is_cpu() ? 8 : 1);
  return grow_to(long_run, most_turns * most_groups, [&](int64_t scale) {
    const int64_t turns = std::min<int64_t>(scale, most_turns);
    return make({items * scale / turns, static_cast<cl_uint>(turns)});
  });
}

std::vector<double> Meter::rates(const std::vector<Benchmark>& benchmarks) {
  for (const Benchmark& benchmark : benchmarks) once(benchmark.launches);
  std::vector<std::vector<double>> times(benchmarks.size());
  const Stopwatch watch;
  const double enough = patience * static_cast<double>(benchmarks.size());
  const auto is_steady = [](const std::vector<double>& some) {
    return some.size() >= fewest_runs && spread_below_best(some) < steady;
  };
  for (size_t run = 0; run < usual_runs || (run < most_runs && watch.seconds() < enough); ++run) {
    // A CPU that is shared may be steadily slow.
    if (!device().is_cpu() && std::ranges::all_of(times, is_steady)) break;
    for (size_t i = 0; i < benchmarks.size(); ++i) {
      if (const double seconds = timer_.time(benchmarks[i].launches, true); seconds > 0) times[i].push_back(seconds);
    }
  }
  std::vector<double> found;
  for (size_t i = 0; i < benchmarks.size(); ++i) {
    const Benchmark& benchmark = benchmarks[i];
    if (!benchmark.is_right())
      fail(Status::failed, "The microbenchmark {} gave a wrong result on this device.", benchmark.path);
    if (times[i].empty()) fail(Status::failed, "The device reports that its kernels take no time.");
    if (!benchmark.path.empty()) measured_.spread[benchmark.path] = spread_below_best(times[i]);
    found.push_back(benchmark.amount / std::ranges::min(times[i]));
  }
  return found;
}

}  // namespace hnstune
