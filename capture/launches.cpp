#include "capture/launches.hpp"

#include <unistd.h>

#include <cstdlib>

namespace hnstune::capture {
namespace {

using namespace std::chrono_literals;

/// The program is held until a record is saved, so that nothing which it does next can spoil or lose it. But the launch
/// may be waiting for the program itself: to begin, as on a user event or within a callback, or even to end. A thread
/// that has found that once is likely to again.
constexpr std::chrono::milliseconds patience_to_begin = 1s, patience_to_end = 5s, patience_once_stalled = 50ms;
thread_local bool has_stalled = false;
/// Of the launches that wait to be timed. More would only be further samples.
constexpr size_t max_watched = 4096;
/// A queue ends its commands in order, so a look stops after so many that have not ended.
constexpr size_t usual_look = 8;

void refuse_kind(Kind& kind, const char* obstacle, Kind::State state = Kind::State::refused) {
  kind.obstacle.set(obstacle);
  kind.state = state;
}

class Watches {
 public:
  std::atomic<size_t> count = 0, snapshots = 0;

  void add(Watch watch) {
    ++count;
    snapshots += watch.snapshot ? 1 : 0;
    const std::lock_guard lock(busy_);
    waiting_.push_back(std::move(watch));
  }

  /// `patience` is for the reads that follow a launch which has ended.
  void collect(size_t look, std::chrono::milliseconds patience) {
    // The driver's threads are not in a child that was forked.
    if (count == 0 || getpid() != process_) return;
    if (snapshots > 0) look = SIZE_MAX;
    std::list<Watch> taken;
    {
      const std::lock_guard lock(busy_);
      taken.swap(waiting_);
    }
    for (auto watch = taken.begin(); watch != taken.end() && look > 0;) {
      const bool is_done = finish(*watch, patience);
      look -= is_done ? 0 : 1;
      watch = is_done ? taken.erase(watch) : std::next(watch);
    }
    const std::lock_guard lock(busy_);
    waiting_.splice(waiting_.begin(), taken);
  }

 private:
  static void take_time(const Watch& watch) {
    const auto start = info<cl_ulong>(next.clGetEventProfilingInfo, watch.event, CL_PROFILING_COMMAND_START);
    const auto end = info<cl_ulong>(next.clGetEventProfilingInfo, watch.event, CL_PROFILING_COMMAND_END);
    if (watch.weight == 0 || end == 0 || end < start) return;
    watch.tally().add_timing(end - start, watch.weight);
    if (watch.kind == nullptr)
      watch.row->notice_timing(watch.signature, watch.number, 1e-9 * static_cast<double>(end - start));
  }

  static void save(const Watch& watch) {
    try {
      watch.snapshot->save();
      watch.kind->state = Kind::State::recorded;
    } catch (const std::exception& obstacle) {
      refuse_kind(*watch.kind, obstacle.what());
    }
  }

  /// False if it has not ended.
  bool finish(const Watch& watch, std::chrono::milliseconds patience) {
    const bool ran = watch.event != nullptr;
    if (ran && progress_of(watch.event) > CL_COMPLETE) return false;
    if (watch.snapshot) {
      if (!watch.snapshot->await_all(ran ? patience : 0ms)) return false;
      if (ran) save(watch);
      --snapshots;
    }
    if (ran) {
      take_time(watch);
      next.clReleaseEvent(watch.event);
    }
    --count;
    return true;
  }

  std::mutex busy_;
  std::list<Watch> waiting_;
  pid_t process_ = getpid();
};

Watches& watches() {
  // The driver is loaded by now, so what it does at the exit comes after this.
  static Watches* const all =
      (std::atexit([] { quietly([] { watches().collect(SIZE_MAX, patience_to_end); }); }), new Watches);
  return *all;
}

std::atomic<bool> has_launched = false;

Signature signature_of(const LaunchCall& call, const Kernel& kernel) {
  uint64_t shape = mix(kernel.sources->hash, call.local.size());
  uint64_t values = 0;
  uint64_t items = 1;
  for (const size_t size : call.global) {
    shape = mix(shape, size);
    items *= size;
  }
  for (const size_t size : call.local) shape = mix(shape, size);
  for (const size_t start : call.offset) values = start > 0 || values > 0 ? mix(values, start) : 0;
  for (const Argument& argument : kernel.arguments) {
    const auto& [passed, memory] = argument;
    shape = mix(mix(shape, static_cast<uint64_t>(passed.as)), passed.bytes);
    const std::string_view value(reinterpret_cast<const char*>(passed.value.data()), passed.value.size());
    values = mix(mix(values, std::hash<std::string_view>{}(value)),
                 mix(passed.normalized + passed.addressing, passed.filter));
    if (passed.as != Passed::As::memory) continue;
    const auto first_alias =
        std::ranges::find(kernel.arguments, memory.handle, [](const Argument& a) { return a.memory.handle; });
    shape = mix(mix(shape, first_alias - kernel.arguments.begin()), memory.region[0]);
    shape = mix(mix(shape, memory.format.image_channel_order), memory.format.image_channel_data_type);
  }
  return {shape, mix(shape, values), items};
}

}  // namespace

Launch::Launch(const LaunchCall& call) noexcept : queue_(call.queue) {
  quietly([&] { begin(call); });
}

void Launch::begin(const LaunchCall& call) {
  Signature signature{};
  objects().kernels.with(call.kernel, [&](Kernel& kernel) {
    if (kernel.row == nullptr) kernel.row = &logbook->row(kernel.name);
    watch_.row = kernel.row;
    signature = signature_of(call, kernel);
  });
  if (watch_.row == nullptr) return;
  has_launched = true;
  watch_.signature = signature.whole;
  watch_.number = watch_.row->launches++;
  watch_.kind = logbook->kind_of(*watch_.row, signature, watch_.number);
  watch_.weight = watch_.tally().next_weight();
  if (watch_.weight > 0) watches().collect(usual_look, 0ms);
  if (watches().count >= max_watched && watch_.tally().launches() > 0) watch_.weight = 0;
  watch_.tally().count();  // Already, since the kernel may crash the program before the driver answers.
  auto open = Kind::State::open;
  if (watch_.kind != nullptr && watch_.kind->state.compare_exchange_strong(open, Kind::State::claimed)) record(call);
}

void Launch::record(const LaunchCall& call) {
  try {
    watch_.snapshot = std::make_unique<Snapshot>(call, objects().kernels.find(call.kernel).value(), *watch_.kind);
  } catch (const PassingObstacle& obstacle) {
    return refuse_kind(*watch_.kind, obstacle.what(), Kind::State::open);
  } catch (const std::exception& obstacle) {
    return refuse_kind(*watch_.kind, obstacle.what());
  }
  waits_ = watch_.snapshot->read_inputs(call.after);
}

void Launch::end(cl_int status, const cl_event* own) noexcept {
  if (watch_.row == nullptr) return;
  if (status != CL_SUCCESS) {
    watch_.tally().uncount();
    watch_.event = nullptr;
  }
  if (status != CL_SUCCESS && watch_.snapshot) refuse_kind(*watch_.kind, "the driver refused it", Kind::State::open);
  if (status == CL_SUCCESS && own != nullptr && needs_event()) next.clRetainEvent(watch_.event = *own);
  if (!watch_.snapshot && watch_.event == nullptr) return;
  quietly([&] {
    const bool is_recorded = watch_.snapshot != nullptr;
    if (is_recorded) {
      if (watch_.event != nullptr) watch_.snapshot->read_outputs(watch_.event);
      next.clFlush(queue_);
      const auto within = [](auto patience) { return has_stalled ? patience_once_stalled : patience; };
      has_stalled = !watch_.snapshot->await_inputs(within(patience_to_begin)) ||
                    !watch_.snapshot->await_all(within(patience_to_end));
    }
    watches().add(std::move(watch_));
    if (is_recorded) watches().collect(usual_look, 0ms);
  });
}

void collect() noexcept {
  if (has_launched) quietly([] { watches().collect(usual_look, patience_to_end); });
}

}  // namespace hnstune::capture
