// Transfer rates of each buffer strategy, and what they say about the driver.
#include "core/clock.hpp"
#include "core/error.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "opencl/host_array.hpp"
#include "opencl/pipeline.hpp"
#include "probe/ceilings.hpp"
#include "probe/measure.hpp"

namespace hnstune {
namespace {

/// Bytes a second.
struct OneWay {
  double whole = 0;   ///< from or to the application's array
  double driver = 0;  ///< without the host's own copy into or out of a mapping
  double spread = 0;  ///< of the former
};

OneWay time_one_way(Session& session, Transfer transfer, const HostArray<uint32_t>& array, bool upload) {
  const cl::CommandQueue queue = session.queue();
  const cl::Kernel kernel = memory_kernel(session, "copy_word");
  const cl::Buffer word(session.context(), CL_MEM_READ_WRITE, 4);
  const auto last = static_cast<cl_uint>(array.size() - 1);
  Link link(session.context(), queue, transfer, upload ? Array{"", array.bytes(), {}} : Array{"", {}, array.bytes()});
  OneWay best;
  std::vector<double> times;
  for (uint32_t mark = 1; mark <= 5; ++mark) {
    uint32_t on_device = upload ? 0 : mark;
    array[last] = upload ? mark : 0;
    queue.enqueueWriteBuffer(word, CL_TRUE, 0, 4, &on_device);
    session.announce(Activity::run);
    const double copied_before = link.copy_seconds();
    const Stopwatch watch;
    link.send();
    const cl::Buffer& buffer = link.buffer();
    Launcher{queue}.launch(kernel, {1}, {1}, upload ? buffer : word, upload ? word : buffer, upload ? last : 0,
                           upload ? 0 : last);
    link.request();
    queue.finish();
    link.receive();
    const double seconds = watch.seconds();
    queue.enqueueReadBuffer(word, CL_TRUE, 0, 4, &on_device);
    if ((upload ? on_device : array[last]) != mark) throw cl::Error(CL_MAP_FAILURE, "the check of the data");
    const auto size = static_cast<double>(array.bytes().size());
    best = {std::max(best.whole, size / seconds),
            std::max(best.driver, size / (seconds - link.copy_seconds() + copied_before))};
    if (mark > 1) times.push_back(seconds);  // The first also makes the buffer.
  }
  best.spread = spread_below_best(times);
  return best;
}

}  // namespace

void measure_transfers(Meter& meter, Measured& measured) {
  constexpr int64_t most_bytes = 32 << 20;
  Session& session = meter.session();
  const double memory_rate = highest(measured.bandwidth).second;
  const HostArray<uint32_t> array(std::min(measured.cache_curve.back().first / 4, most_bytes) / 4);
  for (size_t i = 0; i < array.size(); ++i) array[i] = static_cast<uint32_t>(i * i);
  const bool unified = session.info().unified_memory;
  std::map<std::string, TransferRates>& rates = measured.transfers;
  double plain = 0;
  for (const char* name : transfer_names) {
    try {
      const OneWay up = time_one_way(session, parse_transfer(name), array, true);
      const OneWay down = time_one_way(session, parse_transfer(name), array, false);
      const double driver = std::min(up.driver, down.driver);
      measured.spread[std::string("transfers.") + name] = (up.whole < down.whole ? up : down).spread;
      if (plain == 0) plain = driver;
      // Nothing that copies can beat the device's own memory, or a plain copy within one memory, by this much.
      const bool in_place = driver > 3 * memory_rate || (unified && driver > 4 * plain);
      rates[name] = {up.whole, down.whole,
                     in_place                           ? "zero-copy"
                     : !unified && driver > 1.5 * plain ? "pinned"
                                                        : "copied",
                     fmt::format("the driver's part runs at {}B/s, {:.1f} times a plain copy", with_prefix(driver),
                                 driver / plain)};
    } catch (const cl::Error& error) {
      rates[name] = {0, 0, "fails", describe(error)};
    }
  }
}

}  // namespace hnstune
