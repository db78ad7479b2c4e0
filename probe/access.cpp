// Local memory, images and atomics, and what it costs the host to build and to launch.
#include <fmt/format.h>

#include <bit>

#include "core/clock.hpp"
#include "core/error.hpp"
#include "core/statistics.hpp"
#include "probe/measure.hpp"

namespace hnstune {
namespace {

/// As in access.cl.
constexpr int64_t local_reads_a_turn = 16, pixels_an_item = 16, increments_a_turn = 4, counter_count = 65536;
constexpr int64_t pixel_bytes = 16;
/// Of the tile in local memory, where that takes no more than half of it.
constexpr int64_t usual_tile_bytes = 8192;
/// Every device with images has these sides, and 1 GiB is beyond any cache.
constexpr int64_t image_width = 8192, most_image_rows = 8192;
constexpr cl_uint most_access_turns = 256;

int64_t tile_bytes(const DeviceInfo& device) {
  return std::min(usual_tile_bytes, static_cast<int64_t>(std::bit_floor<uint64_t>(device.local_bytes / 2)));
}
int64_t local_words(const DeviceInfo& device) {
  return device.is_cpu() && tile_bytes(device) == usual_tile_bytes ? 16 : 4;
}
/// Of each half of the tile.
int64_t tile_entries(const DeviceInfo& device) { return tile_bytes(device) / 2 / 4 / local_words(device); }
bool has_images(const DeviceInfo& device) {
  return device.property("CL_DEVICE_IMAGE_SUPPORT") == 1 && device.property("CL_DEVICE_IMAGE2D_MAX_WIDTH") > 0;
}

cl::Kernel access_kernel(const Meter& meter, const std::string& name) {
  const DeviceInfo& device = meter.device();
  return meter.session().kernel(
      {
#include "access.cl.inc"
      },
      fmt::format("-DWORDS={} -DENTRIES={}{}", local_words(device), tile_entries(device),
                  has_images(device) ? " -DHAS_IMAGES" : ""),
      name);
}

double local_rate(Meter& meter) {
  const cl::Kernel kernel = access_kernel(meter, "read_local");
  const int64_t words = local_words(meter.device()), entries = tile_entries(meter.device());
  return meter.rate(meter.grow_loop(most_access_turns, [&](Load load) {
    const cl::Buffer sums = meter.buffer(4 * load.items);
    const auto is_right = [=, &meter] {
      int64_t group_sum = 0;
      for (int64_t member = 0; member < meter.group(); ++member) {
        for (int64_t read = 0; read < load.turns * local_reads_a_turn; ++read)
          group_sum += words * ((member + 32 * (read / 16)) % entries + read % 16 * entries / 16);
      }
      return meter.sum_of(sums, load.items) == static_cast<uint32_t>(group_sum * (load.items / meter.group()));
    };
    return Benchmark{"local_bandwidth", load.total() * static_cast<double>(local_reads_a_turn * 4 * words),
                     [=, &meter](Launcher& l) { l.launch(kernel, {load.items}, {meter.group()}, sums, load.turns); },
                     is_right};
  }));
}

double image_rate(Meter& meter) {
  const DeviceInfo& device = meter.device();
  const auto within = [&](int64_t wanted, int64_t limit) {
    return static_cast<int64_t>(std::bit_floor<uint64_t>(std::min(wanted, limit)));
  };
  const int64_t width = within(image_width, *device.property("CL_DEVICE_IMAGE2D_MAX_WIDTH"));
  const int64_t most_rows = within(std::min(most_image_rows, device.streaming_bytes() / width / pixel_bytes),
                                   device.property("CL_DEVICE_IMAGE2D_MAX_HEIGHT").value_or(0));
  const std::vector<int64_t> group{std::min<int64_t>(meter.group(), 64), 1};
  const cl::Kernel paint = access_kernel(meter, "paint");
  const cl::Kernel read = access_kernel(meter, "read_image");
  return meter.rate(meter.grow(most_rows / pixels_an_item, [&](int64_t bands) {
    const int64_t rows = bands * pixels_an_item;
    const cl::Image2D image(meter.session().context(), CL_MEM_READ_WRITE, {CL_RGBA, CL_UNSIGNED_INT32}, width, rows);
    meter.once([&](Launcher& l) { l.launch(paint, {width, rows}, group, image); });
    const cl::Buffer sums = meter.buffer(4 * width * bands);
    const uint64_t all_x = rows * (width * (width - 1) / 2), all_y = width * (rows * (rows - 1) / 2);
    const auto expected = static_cast<uint32_t>(all_x * (1 + 2654435761ULL) + all_y * (1 + 2246822519ULL));
    return Benchmark{"image_bandwidth", static_cast<double>(width * rows * pixel_bytes),
                     [=](Launcher& l) {
                       l.launch(read, {width, bands}, group, image, sums);
                     },
                     [=, &meter] { return meter.sum_of(sums, width * bands) == expected; }};
  }));
}

double atomic_rate(Meter& meter, const std::string& name) {
  const cl::Kernel kernel = access_kernel(meter, name);
  const cl::Buffer counters = meter.buffer_of(std::vector<uint32_t>(counter_count));
  uint32_t increments = 0;
  return meter.rate(meter.grow_loop(most_access_turns, [&](Load load) {
    return Benchmark{name, load.total() * increments_a_turn,
                     [&, load](Launcher& l) {
                       l.launch(kernel, {load.items}, {meter.group()}, counters, load.turns);
                       increments += load.items * load.turns * increments_a_turn;
                     },
                     [&] { return meter.sum_of(counters, counter_count) == increments; }};
  }));
}

void measure_host_latencies(const Meter& meter, Measured& measured) {
  const auto unique = static_cast<uint32_t>(microseconds_now());  // No cache of the driver's has seen this source.
  const cl::Buffer word = meter.buffer(4);
  const Stopwatch watch;
  const cl::Kernel kernel =
      meter.session().kernel({fmt::format("kernel void mark(global uint* o) {{ *o = {}u; }}", unique)}, "", "mark");
  const auto launch = [&](Launcher& l) { l.launch(kernel, {1}, {1}, word); };
  meter.once(launch);
  measured.build_seconds = watch.seconds();
  std::vector<double> times(51);
  for (double& time : times) time = meter.once(launch);
  if (meter.download(word, 1)[0] != unique)
    fail(Status::failed, "The microbenchmark launch_seconds gave a wrong result on this device.");
  measured.launch_seconds = median(times);
  measured.spread["launch_seconds"] = spread_below_best(times);
  measured.preferred_multiple = static_cast<int64_t>(
      kernel.getWorkGroupInfo<CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE>(meter.session().device()));
}

}  // namespace

void measure_access(Meter& meter, Measured& measured) {
  measured.local_bandwidth = local_rate(meter);
  if (has_images(meter.device())) measured.image_bandwidth = image_rate(meter);
  measured.local_atomics = atomic_rate(meter, "local_atomics");
  measured.global_atomics = atomic_rate(meter, "global_atomics");
  measure_host_latencies(meter, measured);
}

}  // namespace hnstune
