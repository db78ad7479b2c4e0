// The rate of XOR-popcounts for each word type.
#include <bit>
#include <cstring>

#include "core/random.hpp"
#include "opencl/word.hpp"
#include "probe/measure.hpp"

namespace hnstune {
namespace {

/// As in popcounts.cl.
constexpr uint64_t mask_step = 2654435761;
constexpr int64_t counted_words = 64, words_an_item = 4;
/// A lane of 16 bits holds the counts of so many.
constexpr cl_uint most_count_turns = 512;

Benchmark counting(const Meter& meter, const std::string& name, const cl::Kernel& kernel, Load load) {
  const Word word(name);
  std::vector<uint8_t> bytes(counted_words * word.bits() / 8);
  Random random(0);
  for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(random.next());
  const cl::Buffer words = meter.buffer_of(bytes);
  const cl::Buffer sums = meter.buffer(4 * load.items);
  const auto is_right = [=, &meter] {
    std::array<uint32_t, counted_words / words_an_item> expected{};
    for (int64_t lane = 0; lane < counted_words * word.lanes; ++lane) {
      uint64_t x = 0;
      std::memcpy(&x, &bytes[lane * word.lane_bits / 8], word.lane_bits / 8);
      for (uint64_t turn = 0; turn < load.turns; ++turn)
        expected.at(lane / (words_an_item * word.lanes)) +=
            std::popcount((x ^ turn * mask_step) << (64 - word.lane_bits));
    }
    size_t item = 0;
    return std::ranges::all_of(meter.download(sums, load.items),
                               [&](uint32_t sum) { return sum == expected.at(item++ % expected.size()); });
  };
  return {"popcounts." + name, load.total() * static_cast<double>(words_an_item * word.lanes),
          [=, &meter](Launcher& l) { l.launch(kernel, {load.items}, {meter.group()}, words, sums, load.turns); },
          is_right};
}

}  // namespace

void measure_popcounts(Meter& meter, Measured& measured) {
  const Source source{
#include "popcounts.cl.inc"
  };
  measured.popcount_bits = 0;
  for (const Value& word :
       usable_words(meter.device(), {"uint", "short16", "long", "long2", "long4", "long8", "long16"})) {
    const std::string name = to_string(word);
    const cl::Kernel kernel =
        meter.session().kernel(source, meter.device().int64 ? "-DHAS_INT64" : "", "count_" + name);
    const double rate =
        meter.rate(meter.grow_loop(most_count_turns, [&](Load load) { return counting(meter, name, kernel, load); }));
    measured.popcounts[name] = rate;
    measured.popcount_bits = std::max(measured.popcount_bits, rate * static_cast<double>(Word(name).lane_bits));
  }
}

}  // namespace hnstune
