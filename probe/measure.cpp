#include "probe/measure.hpp"

#include <bit>
#include <cstring>
#include <numeric>

#include "core/clock.hpp"
#include "core/error.hpp"
#include "core/statistics.hpp"
#include "opencl/timer.hpp"
#include "opencl/word.hpp"
#include "probe/inspect.hpp"

namespace hnstune {
namespace {

constexpr uint32_t spread = 2654435761;

void require_right(bool right, const std::string& benchmark) {
  if (!right) fail(Status::failed, "The microbenchmark {} gave a wrong result on this device.", benchmark);
}

class Meter {
 public:
  explicit Meter(Session& session)
      : session_(session),
        device_(session.info()),
        timer_(session, events_are_true(session)),
        group_(static_cast<int64_t>(std::bit_floor<uint64_t>(std::min<int64_t>(device_.widest_group(), 256)))),
        size_(affordable_size()),
        data_(buffer(size_)) {}

  Measured run() {
    Measured measured;
    once([&](Launcher& l) { l.launch(probe_kernel(session_, "fill"), {size_ / 4}, {group_}, data_); });
    std::vector<std::string> words{"uint4"};
    if (device_.int64) words = {"long", "long2", "long4", "long8", "long16"};
    for (const std::string& word : words) measured.bandwidth[word] = read_rate(word, size_);
    const auto [best_word, best_rate] =
        *std::max_element(measured.bandwidth.begin(), measured.bandwidth.end(),
                          [](const auto& a, const auto& b) { return a.second < b.second; });
    for (int64_t working_set = 256 << 10; working_set < size_; working_set *= 2) {
      const double rate = measured.cache_curve.emplace_back(working_set, read_rate(best_word, working_set)).second;
      if (rate > 1.3 * best_rate) measured.cache_bytes = working_set;
    }
    measured.cache_curve.emplace_back(size_, best_rate);
    words.resize(device_.int64 ? words.size() : 0);
    words.insert(words.end(), {"uint", "short16"});
    for (const std::string& word : words) {
      measured.popcounts[word] = popcount_rate(word);
      measured.popcount_bits =
          std::max(measured.popcount_bits, measured.popcounts[word] * static_cast<double>(Word(word).lane_bits));
    }
    measured.local_atomics = atomic_rate("local_atomics");
    measured.global_atomics = atomic_rate("global_atomics");
    measured.stream = stream_rate();
    latencies(measured);
    measured.events_trusted = timer_.by_events();
    measured.transfers = measure_transfers(session_, std::min<int64_t>(size_ / 4, 64 << 20), best_rate);
    return measured;
  }

 private:
  cl::Buffer buffer(int64_t bytes) { return {session_.context(), CL_MEM_READ_WRITE, static_cast<size_t>(bytes)}; }

  /// Host seconds.
  double once(const Timer::Launches& launches) {
    session_.announce(Activity::run);
    Launcher launcher{session_.queue()};
    const Stopwatch watch;
    launches(launcher);
    launcher.wait();
    return watch.seconds();
  }

  /// A ceiling is the most that the device has done, so this is the least of several times.
  double fastest(const Timer::Launches& launches) {
    once(launches);
    double least = 0;
    const Stopwatch watch;
    for (int i = 0; i < 3 || (i < 12 && watch.seconds() < 0.03); ++i) {
      const double seconds = timer_.time(launches, true);
      if (seconds > 0 && (least == 0 || seconds < least)) least = seconds;
    }
    if (least == 0) fail(Status::failed, "The device reports that its kernels take no time.");
    return least;
  }

  template <class T = uint32_t>
  std::vector<T> download(const cl::Buffer& from, int64_t count, int64_t first = 0) {
    std::vector<T> values(count);
    session_.queue().enqueueReadBuffer(from, CL_TRUE, first * sizeof(T), count * sizeof(T), values.data());
    return values;
  }

  uint32_t sum_of(const cl::Buffer& from, int64_t count) {
    const auto values = download(from, count);
    return std::accumulate(values.begin(), values.end(), 0U);
  }

  /// A power of two of bytes that defeats the cache, or less where the device is as slow as a simulator.
  int64_t affordable_size() {
    constexpr int64_t trial = 1 << 20;
    const cl::Buffer small = buffer(trial);
    const cl::Kernel kernel = probe_kernel(session_, "fill");
    const auto fill = [&](Launcher& l) { l.launch(kernel, {trial / 4}, {group_}, small); };
    const double seconds = std::min({once(fill), once(fill), once(fill)});
    const auto wanted =
        static_cast<int64_t>(std::bit_ceil<uint64_t>(device_.streaming_bytes())) * (device_.type == "gpu" ? 2 : 1);
    const int64_t most =
        std::min({wanted, device_.max_allocation, device_.global_bytes / 3, static_cast<int64_t>(trial / seconds / 2)});
    return static_cast<int64_t>(std::bit_floor<uint64_t>(std::max<int64_t>(most, 256 << 10)));
  }

  double read_rate(const std::string& word, int64_t working_set) {
    const cl::Kernel kernel = probe_kernel(session_, "read_" + word);
    const int64_t word_bytes = Word(word).bits() / 8;
    // A CPU wants one long run of memory for each work-item, a GPU neighbouring words in neighbouring work-items.
    const int64_t group = device_.is_cpu() ? 1 : group_;
    const int64_t item_bytes = device_.is_cpu() ? 64 << 10 : 512;
    const int64_t items = size_ / item_bytes;
    const cl::Buffer sums = buffer(4 * items);
    const double seconds = fastest([&](Launcher& l) {
      l.launch(kernel, {items}, {group}, data_, sums, static_cast<cl_uint>(item_bytes / word_bytes),
               static_cast<cl_uint>(working_set / word_bytes - 1));
    });
    const uint64_t count = working_set / 4;
    require_right(
        sum_of(sums, items) == static_cast<uint32_t>(count * (count - 1) / 2 * spread * (size_ / working_set)),
        "read_" + word);
    return static_cast<double>(size_ + 4 * items) / seconds;
  }

  /// Grows the number of work-items until a run takes a few milliseconds.
  int64_t calibrate(int64_t most, const std::function<void(Launcher&, int64_t)>& launches) {
    int64_t items = std::min(most, group_ * 4 * static_cast<int64_t>(std::bit_ceil<uint64_t>(device_.compute_units)));
    const auto is_short = [&] { return once([&](Launcher& l) { launches(l, items); }) < 3e-3; };
    // A slow run may be the driver compiling late, so it takes two to stop.
    while (items < most && (is_short() || is_short())) items *= 2;  // NOLINT(misc-redundant-expression)
    return items;
  }

  double popcount_rate(const std::string& name) {
    constexpr int64_t most = 1 << 22;
    constexpr cl_uint turns = 512;
    const cl::Kernel kernel = probe_kernel(session_, "count_" + name);
    const cl::Buffer sums = buffer(4 * most);
    const auto launches = [&](Launcher& l, int64_t items) { l.launch(kernel, {items}, {group_}, data_, sums, turns); };
    const int64_t items = calibrate(most, launches);
    const double seconds = fastest([&](Launcher& l) { launches(l, items); });

    const Word word(name);
    const auto bytes = download<uint8_t>(data_, 64 * word.bits() / 8);
    std::array<uint32_t, 16> expected{};
    for (int64_t lane = 0; lane < 64 * word.lanes; ++lane) {
      uint64_t x = 0;
      std::memcpy(&x, &bytes[lane * word.lane_bits / 8], word.lane_bits / 8);
      for (uint64_t turn = 0; turn < turns; ++turn) {
        expected.at(lane / (4 * word.lanes)) += std::popcount((x ^ turn * spread) << (64 - word.lane_bits));
      }
    }
    const auto got = download(sums, items);
    for (int64_t i = 0; i < items; ++i) require_right(got[i] == expected[i % 16], "count_" + name);
    return static_cast<double>(items * turns * 4 * word.lanes) / seconds;
  }

  double atomic_rate(const std::string& name) {
    constexpr int64_t counter_count = 65536;
    constexpr cl_uint turns = 1024;
    const cl::Kernel kernel = probe_kernel(session_, name);
    const cl::Buffer counters = buffer(4 * counter_count);
    const auto launches = [&](Launcher& l, int64_t items) { l.launch(kernel, {items}, {group_}, counters, turns); };
    const int64_t items = calibrate(1 << 21, launches);
    const double seconds = fastest([&](Launcher& l) { launches(l, items); });
    session_.queue().enqueueFillBuffer(counters, cl_uint{0}, 0, 4 * counter_count);
    once([&](Launcher& l) { launches(l, items); });
    require_right(sum_of(counters, counter_count) == items * turns, name);
    return static_cast<double>(items * turns) / seconds;
  }

  double stream_rate() {
    const int64_t bytes = size_ / 2;
    const cl::Buffer a = buffer(bytes);
    const cl::Buffer b = buffer(bytes);
    const cl::Kernel fill = probe_kernel(session_, "fill_floats");
    once([&](Launcher& l) {
      l.launch(fill, {bytes / 4}, {group_}, a, cl_uint{0});
      l.launch(fill, {bytes / 4}, {group_}, b, cl_uint{12345});
    });
    const cl::Kernel kernel = probe_kernel(session_, "stream");
    const double seconds = fastest([&](Launcher& l) { l.launch(kernel, {bytes / 16}, {group_}, a, b, data_); });
    constexpr int64_t window = 4096;
    for (int64_t first = bytes / 4 - window; first >= 0; first -= bytes / 32) {
      auto i = static_cast<uint32_t>(first);
      for (const float sum : download<float>(data_, window, first)) {
        require_right(sum == static_cast<float>((i * spread >> 9) + ((i + 12345) * spread >> 9)), "stream");
        ++i;
      }
    }
    return 3 * static_cast<double>(bytes) / seconds;
  }

  void latencies(Measured& measured) {
    const auto unique = static_cast<uint32_t>(microseconds_now());  // No cache of the driver's has seen this source.
    const Stopwatch watch;
    const cl::Kernel kernel =
        session_.kernel({fmt::format("kernel void mark(global uint* o) {{ *o = {}u; }}", unique)}, "", "mark");
    const auto launch = [&](Launcher& l) { l.launch(kernel, {1}, {1}, data_); };
    once(launch);
    measured.build_seconds = watch.seconds();
    std::vector<double> times(51);
    for (double& time : times) time = once(launch);
    require_right(download(data_, 1)[0] == unique, "mark");
    measured.launch_seconds = median(times);
    measured.preferred_multiple =
        static_cast<int64_t>(kernel.getWorkGroupInfo<CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE>(session_.device()));
  }

  Session& session_;
  const DeviceInfo& device_;
  Timer timer_;
  int64_t group_, size_;
  cl::Buffer data_;
};

}  // namespace

Measured measure_device(Session& session) { return Meter(session).run(); }

}  // namespace hnstune
