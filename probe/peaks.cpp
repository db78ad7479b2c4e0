// The peak rate of arithmetic on each type, and the width of the lanes that reach it.
#include <fmt/format.h>

#include <bit>

#include "core/scalar.hpp"
#include "probe/measure.hpp"

namespace hnstune {
namespace {

/// As in peaks.cl.
constexpr int64_t peak_chains = 12, operations_a_turn = 2 * 16 * peak_chains, start_vectors = 4 + peak_chains;
/// Half precision counts exactly up to 2,048.
constexpr cl_uint most_peak_turns = 1024;
/// Twice the lanes at no cost would double the rate, and lanes that the hardware lacks would leave it as it is.
constexpr double gain_of_real_lanes = 1.4;
/// Below it, the gain comes from sharing the cost of a work-group's start.
constexpr int64_t narrowest_warp = 4;

struct Vector {
  std::string scalar;
  int64_t lanes = 1;

  [[nodiscard]] std::string name() const { return lanes == 1 ? scalar : scalar + std::to_string(lanes); }
};

/// One kernel for each, from one build.
std::vector<cl::Kernel> peak_kernels(Session& session, const std::vector<Vector>& vectors) {
  std::string text =
#include "peaks.cl.inc"
      ;
  if (vectors[0].scalar == "half") text += "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
  for (const Vector& vector : vectors) text += fmt::format("PEAK(peak_{0}, {1}, {0})\n", vector.name(), vector.scalar);
  std::vector<cl::Kernel> kernels;
  kernels.reserve(vectors.size());
  for (const Vector& vector : vectors) kernels.push_back(session.kernel({text}, "", "peak_" + vector.name()));
  return kernels;
}

Benchmark multiply_adds(const Meter& meter, const std::string& path, const cl::Kernel& kernel, const Vector& vector,
                        Load load, int64_t group) {
  const ScalarType type = scalar_type_named(vector.scalar).value();
  std::vector<std::byte> numbers(start_vectors * vector.lanes * type.bytes);
  for (size_t i = 0; i < numbers.size() / type.bytes; ++i)
    type.write(static_cast<int64_t>(i), &numbers[i * type.bytes]);
  const cl::Buffer starts = meter.buffer_of(numbers);
  const auto bytes = static_cast<int64_t>(load.items * vector.lanes * type.bytes);
  const cl::Buffer totals = meter.buffer(bytes);
  return {path, load.total() * static_cast<double>(vector.lanes * operations_a_turn),
          [=](Launcher& l) { l.launch(kernel, {load.items}, {group}, starts, totals, -1, 341, load.turns); },
          [=, &meter] {
            const auto got = meter.download<std::byte>(totals, bytes);
            for (size_t at = 0; at < got.size(); at += type.bytes) {
              if (type.read(&got[at]) != static_cast<double>(peak_chains * load.turns)) return false;
            }
            return true;
          }};
}

/// So many chains may need more registers than a usual work-group can have.
int64_t group_for(const Meter& meter, const cl::Kernel& kernel) {
  const size_t limit = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(meter.session().device());
  return std::min(meter.group(), static_cast<int64_t>(std::bit_floor(limit)));
}

Benchmark full_load(const Meter& meter, const std::string& path, const cl::Kernel& kernel, const Vector& vector) {
  return meter.grow_loop(most_peak_turns, [&](Load load) {
    return multiply_adds(meter, path, kernel, vector, load, group_for(meter, kernel));
  });
}

/// Where scalars are as fast as vectors, work-items are the lanes: a work-group costs the same until it fills a warp.
int64_t items_in_step(Meter& meter, const cl::Kernel& scalar) {
  const int64_t groups = 64 * meter.device().compute_units;
  const auto with = [&](int64_t group, int64_t turns) {
    return multiply_adds(meter, "", scalar, {"float"}, {groups * group, static_cast<cl_uint>(turns)}, group);
  };
  int64_t turns = 1;
  Benchmark narrow = meter.grow(most_peak_turns, [&](int64_t scale) { return with(1, turns = scale); });
  int64_t width = 1;
  for (; width < group_for(meter, scalar); width *= 2) {
    const Benchmark wide = with(2 * width, turns);
    const std::vector<double> rates = meter.rates({narrow, wide});
    if (rates[1] < gain_of_real_lanes * rates[0]) break;
    narrow = wide;
  }
  return width < narrowest_warp ? 1 : width;
}

/// Finds the warp, and returns the lanes of the vector type that reaches the peak with its benchmark.
std::pair<int64_t, Benchmark> fastest_floats(Meter& meter, Measured& measured) {
  std::vector<Vector> vectors;
  for (int64_t lanes = 1; lanes <= (meter.device().is_cpu() ? 16 : 4); lanes *= 2) vectors.push_back({"float", lanes});
  const std::vector<cl::Kernel> kernels = peak_kernels(meter.session(), vectors);
  std::vector<Benchmark> benchmarks;
  benchmarks.reserve(vectors.size());
  for (size_t i = 0; i < vectors.size(); ++i) benchmarks.push_back(full_load(meter, "", kernels[i], vectors[i]));
  const std::vector<double> rates = meter.rates(benchmarks);
  const size_t fastest = std::ranges::max_element(rates) - rates.begin();
  size_t narrowest = 0;
  while (gain_of_real_lanes * rates[narrowest] < rates[fastest]) ++narrowest;
  measured.warp = narrowest > 0 ? vectors[narrowest].lanes : items_in_step(meter, kernels[0]);
  measured.peaks["fp32"] = rates[fastest];
  benchmarks[fastest].path = "peaks.fp32";
  return {vectors[narrowest > 0 ? fastest : 0].lanes, benchmarks[fastest]};
}

}  // namespace

void measure_peaks(Meter& meter, Measured& measured) {
  measured.peaks.clear();
  const auto [lanes, floats] = fastest_floats(meter, measured);
  std::vector<std::string> names{"fp32"};
  std::vector<Benchmark> benchmarks{floats};
  const auto add = [&](const std::vector<std::pair<std::string, Vector>>& types) {
    std::vector<Vector> vectors(types.size());
    std::ranges::transform(types, vectors.begin(), [](const auto& type) { return type.second; });
    const std::vector<cl::Kernel> kernels = peak_kernels(meter.session(), vectors);
    for (size_t i = 0; i < types.size(); ++i) {
      benchmarks.push_back(full_load(meter, "peaks." + types[i].first, kernels[i], vectors[i]));
      names.push_back(types[i].first);
    }
  };
  // Each in vectors of as many bits as the floats'.
  const int64_t wide_lanes = std::max<int64_t>(lanes / 2, 1);
  std::vector<std::pair<std::string, Vector>> types{{"int32", {"uint", lanes}}};
  if (meter.device().int64) types.push_back({"int64", {"ulong", wide_lanes}});
  if (meter.device().has("cl_khr_fp64")) types.push_back({"fp64", {"double", wide_lanes}});
  add(types);
  try {
    add({{"fp16", {"half", std::min<int64_t>(2 * lanes, 16)}}});
  } catch (const BuildFailure&) {  // Some compilers take half without announcing it, so it is always tried.
  }
  // In turns, so that a neighbour's burst slows no single type.
  const std::vector<double> rates = meter.rates(benchmarks);
  for (size_t i = 0; i < names.size(); ++i) measured.peaks[names[i]] = std::max(measured.peaks[names[i]], rates[i]);
}

}  // namespace hnstune
