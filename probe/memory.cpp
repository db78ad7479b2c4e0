// Bandwidth and latency of global memory, against the size of the working set.
#include <fmt/format.h>

#include <bit>
#include <numeric>
#include <span>

#include "core/random.hpp"
#include "opencl/word.hpp"
#include "probe/caches.hpp"
#include "probe/ceilings.hpp"
#include "probe/measure.hpp"

namespace hnstune {
namespace {

/// As in memory.cl.
constexpr uint32_t word_factor = 2654435761;
constexpr int64_t line_bytes = 128, loads_a_turn = 8;
constexpr int64_t smallest_ring = 4 << 10, largest_ring = 512 << 20, window_bytes = 2 << 20;
/// Some runtimes cut longer loops short.
constexpr int64_t most_chase_turns = 1 << 15;
constexpr int64_t smallest_read = 16 << 10, smallest_update = 256 << 10;

class Memory {
 public:
  explicit Memory(Meter& meter)
      : meter_(meter), device_(meter.device()), size_(affordable_size()), data_(meter.buffer(size_)) {}

  void measure_reads(Measured& measured) {
    meter_.once([&](Launcher& l) { l.launch(kernel("fill"), {size_ / 4}, {meter_.group()}, data_); });
    std::vector<std::string> words{"uint4"};
    if (device_.int64) words = {"long", "long2", "long4", "long8", "long16"};
    std::vector<Benchmark> reads;
    reads.reserve(words.size());
    for (const std::string& word : words) reads.push_back(read("bandwidth." + word, word, size_));
    const std::vector<double> rates = meter_.rates(reads);
    for (size_t i = 0; i < words.size(); ++i) measured.bandwidth[words[i]] = rates[i];

    const auto [best_word, best_rate] = highest(measured.bandwidth);
    // Wider words are no faster from a GPU's cache, and one turn of a work-group must fit in the working set.
    const std::string word = device_.is_cpu() || !device_.int64 ? best_word : "long2";
    measured.cache_curve.clear();
    measured.cache_bytes = 0;
    for (int64_t bytes = smallest_read; bytes < size_; bytes *= 2) {
      const double rate = meter_.rate(read(fmt::format("cache_curve.{}", bytes), word, bytes));
      measured.cache_curve.emplace_back(bytes, rate);
      if (rate > cached_gain * best_rate) measured.cache_bytes = bytes;
    }
    measured.cache_curve.emplace_back(size_, best_rate);
    measured.spread[fmt::format("cache_curve.{}", size_)] = measured.spread_of("bandwidth." + best_word);
  }

  Curve update_curve() {
    Curve curve;
    const int64_t words = device_.is_cpu() ? 16 : 4;
    const cl::Kernel update = kernel(fmt::format("update{}", words));
    for (int64_t bytes = smallest_update; bytes <= size_; bytes *= 2) {
      meter_.once([&](Launcher& l) { l.launch(kernel("fill"), {bytes / 4}, {meter_.group()}, data_); });
      uint32_t runs = 0;
      const auto launch = [&](Launcher& l) {
        l.launch(update, {bytes / 4 / words}, {meter_.group()}, data_);
        ++runs;
      };
      const auto is_right = [&] {
        return samples_agree<uint32_t>(bytes, [&](uint32_t i) { return i * word_factor + runs; });
      };
      curve.emplace_back(bytes, meter_.rate({fmt::format("update_curve.{}", bytes), 2 * static_cast<double>(bytes),
                                             launch, is_right}));
    }
    return curve;
  }

  double stream_rate() {
    const int64_t bytes = size_ / 2;
    const cl::Buffer a = meter_.buffer(bytes);
    const cl::Buffer b = meter_.buffer(bytes);
    constexpr cl_uint seed = 12345;
    meter_.once([&](Launcher& l) {
      l.launch(kernel("fill_floats"), {bytes / 4}, {meter_.group()}, a, cl_uint{0});
      l.launch(kernel("fill_floats"), {bytes / 4}, {meter_.group()}, b, seed);
    });
    const cl::Kernel stream = kernel("stream");
    const auto sum = [](uint32_t i) {
      return static_cast<float>((i * word_factor >> 9) + ((i + seed) * word_factor >> 9));
    };
    return meter_.rate({"stream", 3 * static_cast<double>(bytes),
                        [&](Launcher& l) { l.launch(stream, {bytes / 16}, {meter_.group()}, a, b, data_); },
                        [&] { return samples_agree<float>(bytes, sum); }});
  }

  /// In steps of half an octave.
  Curve latency_curve() {
    Curve curve;
    for (int64_t bytes = smallest_ring; bytes <= std::min(size_, largest_ring);
         bytes += std::has_single_bit<uint64_t>(bytes) ? bytes / 2 : bytes / 3)
      curve.emplace_back(bytes, latency(bytes));
    return curve;
  }

  double kernel_seconds() {
    const cl::Kernel copy = kernel("copy_word");
    const cl::Buffer word = meter_.buffer_of<uint32_t>({word_factor, 0});
    return 1 / meter_.rate({"kernel_seconds", 1,
                            [&](Launcher& l) { l.launch(copy, {1}, {1}, word, word, cl_uint{0}, cl_uint{1}); },
                            [&] { return meter_.download(word, 1, 1)[0] == word_factor; }});
  }

 private:
  [[nodiscard]] cl::Kernel kernel(const std::string& name) const { return memory_kernel(meter_.session(), name); }

  /// A power of two of bytes that defeats the cache, or less where the device is as slow as a simulator.
  [[nodiscard]] int64_t affordable_size() const {
    constexpr int64_t trial = 1 << 20;
    const cl::Buffer small = meter_.buffer(trial);
    const cl::Kernel fill = kernel("fill");
    const auto time = [&] {
      return meter_.once([&](Launcher& l) { l.launch(fill, {trial / 4}, {meter_.group()}, small); });
    };
    const double seconds = std::min({time(), time(), time()});
    const auto wanted =
        static_cast<int64_t>(std::bit_ceil<uint64_t>(device_.streaming_bytes())) * (device_.type == "gpu" ? 2 : 1);
    const int64_t most =
        std::min({wanted, device_.max_allocation, device_.global_bytes / 3, static_cast<int64_t>(trial / seconds / 2)});
    return static_cast<int64_t>(std::bit_floor<uint64_t>(std::max(most, smallest_update)));
  }

  /// Compares eight windows of the first `bytes` of the data, the last among them, with what `expected` says.
  template <class T>
  bool samples_agree(int64_t bytes, const std::function<T(uint32_t)>& expected) const {
    constexpr int64_t window = 4096;
    for (int64_t first = bytes / 4 - window; first >= 0; first -= bytes / 32) {
      auto i = static_cast<uint32_t>(first);
      for (const T value : meter_.download<T>(data_, window, first)) {
        if (value != expected(i++)) return false;
      }
    }
    return true;
  }

  [[nodiscard]] Benchmark read(const std::string& path, const std::string& word, int64_t working_set) const {
    const int64_t word_bytes = Word(word).bits() / 8;
    // A CPU wants one long run of memory for each work-item, a GPU neighbouring words in neighbouring work-items.
    const int64_t group = device_.is_cpu() ? 1 : meter_.group();
    const int64_t item_bytes = device_.is_cpu() ? 64 << 10 : 512;
    const int64_t items = size_ / item_bytes;
    const cl::Buffer sums = meter_.buffer(4 * items);
    const uint64_t count = working_set / 4;
    const auto expected = static_cast<uint32_t>(count * (count - 1) / 2 * word_factor * (size_ / working_set));
    return {path, static_cast<double>(size_ + 4 * items),
            [=, this, reader = kernel("read_" + word)](Launcher& l) {
              l.launch(reader, {items}, {group}, data_, sums, static_cast<cl_uint>(item_bytes / word_bytes),
                       static_cast<cl_uint>(working_set / word_bytes - 1));
            },
            [=, this] { return meter_.sum_of(sums, items) == expected; }};
  }

  /// Links the first lines in a random order, which no prefetcher can follow, and returns that.
  [[nodiscard]] std::vector<uint32_t> make_ring(int64_t lines) const {
    std::vector<uint32_t> order(lines), next(lines);
    std::iota(order.begin(), order.end(), 0);
    // A CPU translates small pages. All of a window's stay in its table, whose misses would look like another level.
    const int64_t window = device_.is_cpu() ? window_bytes / line_bytes : lines;
    Random random(0);
    for (int64_t first = 0; first < lines; first += window) {
      std::span some = std::span(order).subspan(first, std::min(window, lines - first));
      random.shuffle(some);
    }
    for (int64_t i = 0; i < lines; ++i) next[order[i]] = order[(i + 1) % lines];
    const cl::Buffer links = meter_.buffer_of(std::move(next));
    meter_.once([&](Launcher& l) {
      l.launch(kernel("link_lines"), {8 * lines}, {std::min<int64_t>(meter_.group(), 128)}, data_, links);
    });
    return order;
  }

  /// Each run goes on where the last one ended, since its lines would be in the cache.
  double latency(int64_t bytes) {
    const std::vector<uint32_t> ring = make_ring(bytes / line_bytes);
    const cl::Kernel chase = kernel("chase");
    const cl::Buffer place = meter_.buffer_of<uint32_t>({32 * ring[0]});
    // Each launch may run on another core of a CPU, so it must fill the caches itself. That time is taken off.
    const auto warmed = static_cast<cl_uint>(device_.is_cpu() && bytes <= device_.cache_bytes ? ring.size() : 0);
    const int64_t fewest_turns = std::clamp<int64_t>(warmed / loads_a_turn / 2, 1, most_chase_turns / 2);
    int64_t loads = 0, turns = 0;
    const auto walk = [&](const std::string& path, int64_t count) {
      return Benchmark{path, 1,
                       [&, count](Launcher& l) {
                         l.launch(chase, {1}, {1}, data_, place, static_cast<cl_uint>(count), warmed);
                         loads += count * loads_a_turn;
                       },
                       [&] { return meter_.download(place, 1)[0] == 32 * ring[loads % ring.size()]; }};
    };
    // With one turn more, a run never leads back to its start, where a kernel that did nothing would be too.
    const Benchmark whole = meter_.grow(most_chase_turns / fewest_turns, [&](int64_t scale) {
      return walk(fmt::format("latency_curve.{}", bytes), turns = scale * fewest_turns + 1);
    });
    if (warmed == 0) return 1 / meter_.rate(whole) / static_cast<double>(turns * loads_a_turn);
    const std::vector<double> rates = meter_.rates({whole, walk("", 1)});
    // However the latter was stalled, it is the smaller part.
    return std::max(1 / rates[0] - 1 / rates[1], 0.25 / rates[0]) / static_cast<double>((turns - 1) * loads_a_turn);
  }

  Meter& meter_;
  const DeviceInfo& device_;
  int64_t size_;
  cl::Buffer data_;
};

}  // namespace

Program memory_program(const DeviceInfo& device) {
  static const auto source = std::make_shared<const Source>(Source{
#include "memory.cl.inc"
  });
  return {device.int64 ? "-DHAS_INT64" : "", {}, source};
}

cl::Kernel memory_kernel(Session& session, const std::string& name) {
  const Program program = memory_program(session.info());
  return session.kernel(*program.source, program.options, name);
}

void measure_memory(Meter& meter, Measured& measured) {
  Memory memory(meter);
  memory.measure_reads(measured);
  measured.update_curve = memory.update_curve();
  measured.stream = memory.stream_rate();
  measured.latency_curve = memory.latency_curve();
  measured.caches = cache_levels(measured.latency_curve, measured.cache_curve);
  measured.kernel_seconds = memory.kernel_seconds();
}

}  // namespace hnstune
