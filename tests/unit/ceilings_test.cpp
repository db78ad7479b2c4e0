// What is concluded from measurements: cache levels, the ceiling that binds, and advice.
#include "probe/ceilings.hpp"

#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include "probe/advice.hpp"
#include "probe/bit_fields.hpp"
#include "probe/caches.hpp"

namespace hnstune {
namespace {

constexpr int64_t kib = 1 << 10, mib = 1 << 20;

/// In steps of half an octave, with the nanoseconds that each entry gives up to its size.
Curve latencies_up_to(const std::map<int64_t, double>& nanoseconds) {
  Curve curve;
  for (int64_t octave = 4 * kib; octave <= nanoseconds.rbegin()->first; octave *= 2) {
    for (const int64_t bytes : {octave, octave / 2 * 3}) {
      if (const auto step = nanoseconds.lower_bound(bytes); step != nanoseconds.end())
        curve.emplace_back(bytes, step->second * 1e-9);
    }
  }
  return curve;
}

std::vector<int64_t> cache_sizes_in(const Curve& latency) {
  std::vector<int64_t> sizes;
  for (const CacheLevel& level : cache_levels(latency, {})) sizes.push_back(level.bytes);
  return sizes;
}

TEST_CASE("a GPU's two cache levels are found although the second fades out slowly") {
  // Measured on an H200.
  const Curve latency = latencies_up_to({{192 * kib, 20},
                                         {256 * kib, 84},
                                         {24 * mib, 145},
                                         {32 * mib, 176},
                                         {48 * mib, 230},
                                         {64 * mib, 265},
                                         {96 * mib, 280},
                                         {128 * mib, 294},
                                         {192 * mib, 310},
                                         {256 * mib, 316},
                                         {384 * mib, 324},
                                         {512 * mib, 328}});
  CHECK(cache_sizes_in(latency) == std::vector{192 * kib, 32 * mib});
}

TEST_CASE("neither a stalled point nor a small step is a cache level") {
  Curve latency = latencies_up_to({{48 * kib, 1}, {256 * kib, 4}, {mib, 5}, {32 * mib, 15}, {256 * mib, 90}});
  latency[2].second *= 10;
  CHECK(cache_sizes_in(latency) == std::vector{48 * kib, mib, 32 * mib});
  // Measured on a busy EPYC, whose second level slows down where its pages outnumber the nearest table.
  CHECK(cache_sizes_in(latencies_up_to({{32 * kib, 1.7},
                                        {128 * kib, 4.3},
                                        {384 * kib, 7},
                                        {512 * kib, 12.2},
                                        {4 * mib, 16.5},
                                        {8 * mib, 85},
                                        {128 * mib, 145}})) == std::vector{32 * kib, 384 * kib, 4 * mib});
  CHECK(cache_sizes_in(latencies_up_to({{64 * mib, 100}})).empty());
  CHECK(cache_sizes_in({}).empty());
}

DeviceInfo invented_gpu() {
  DeviceInfo device;
  device.type = "gpu";
  device.cache_bytes = 4 * mib;
  device.global_bytes = device.max_allocation = int64_t{1} << 34;
  return device;
}

/// Memory gives 1 TB/s, and a cache of 32 MiB four times as much.
Measured invented_ceilings() {
  Measured measured;
  measured.stream = 1e12;
  measured.cache_bytes = 32 * mib;
  measured.cache_curve = {{mib, 4e12}, {32 * mib, 4e12}, {64 * mib, 1e12}, {1024 * mib, 1e12}};
  measured.caches = {{32 * mib, 1e-7, 4e12}};
  measured.peaks = {{"fp32", 50e12}, {"fp64", 25e12}};
  measured.matrix_peaks = {{"fp16", 500e12}};
  measured.transfers = {{"plain", {10e9, 5e9}}, {"pinned", {50e9, 4e9}}};
  measured.kernel_seconds = 2e-6;
  return measured;
}

Bound binding(const Demand& demand, Scenario scenario = Scenario::resident) {
  return bounds_of(demand, scenario, invented_gpu(), invented_ceilings()).at(0);
}

TEST_CASE("the ceiling that allows the least is the one that binds") {
  const auto check = [](const Bound& bound, const std::string& ceiling, double seconds) {
    CHECK(bound.ceiling == ceiling);
    CHECK(bound.seconds() / seconds == doctest::Approx(1));
  };
  check(binding({.bytes_in = 1e9, .arithmetic = {{"fp32", 1e9}}}), "memory bandwidth", 1e-3);
  check(binding({.bytes_in = 1e9, .arithmetic = {{"fp32", 1e11}}}), "fp32 peak", 2e-3);
  check(binding({.bytes_in = 1e9, .arithmetic = {{"fp32", 1e11}, {"fp64", 1e11}}}), "fp64 peak", 4e-3);
  check(binding({.arithmetic = {{"matrix_fp16", 1e12}}}), "matrix_fp16 peak", 2e-3);
  check(binding({.arithmetic = {{"fp16", 1e11}}}), "fp32 peak", 2e-3);
  check(binding({.bytes_in = 16e6}), "L1 bandwidth", 4e-6);
  check(binding({.bytes_in = 1e9, .working_set = 16e6}), "L1 bandwidth", 250e-6);
  check(binding({.bytes_in = 40e6}), "L1 bandwidth", 10e-6);  // The curve cannot tell that it does not fit.
  check(binding({.bytes_in = 1e3}), "launch rate", 2e-6);
  check(binding({.bytes_in = 1e9, .bytes_out = 1e6}, Scenario::roundtrip), "upload rate", 0.02);
  check(binding({.bytes_in = 1e9, .bytes_out = 1e9}, Scenario::roundtrip), "download rate", 0.2);
}

TEST_CASE("the launch binds only a run that is mostly its launch") {
  const auto ceiling_at = [](double seconds) {
    Result result;
    result.time.median = seconds;
    result.set_bounds(
        bounds_of({.arithmetic = {{"fp32", 50e6}}}, Scenario::resident, invented_gpu(), invented_ceilings()));
    return fmt::format("{:.2f} {}", result.ceiling_share, result.ceiling);
  };
  CHECK(ceiling_at(2.5e-6) == "0.80 launch rate");
  CHECK(ceiling_at(10e-6) == "0.10 fp32 peak");
}

TEST_CASE("only counted data beyond the cache can prove a timing false") {
  CHECK(binding({.bytes_in = 1e9}).is_firm);
  CHECK_FALSE(binding({.bytes_in = 40e6}).is_firm);
  CHECK_FALSE(binding({.bytes_in = 1e9, .bytes_are_estimated = true}).is_firm);
  CHECK_FALSE(binding({.arithmetic = {{"fp32", 1e12}}}).is_firm);
}

TEST_CASE("what was not measured bounds nothing") {
  CHECK(bounds_of({.bytes_in = 1e9, .arithmetic = {{"fp32", 1e9}}}, Scenario::roundtrip, invented_gpu(), {}).empty());
  CHECK(bounds_of({.arithmetic = {{"int64", 1e9}}}, Scenario::resident, invented_gpu(), invented_ceilings()).empty());
}

TEST_CASE("a tuning waits only for the suites that its kernel needs") {
  const Demand demand{.bytes_in = 1, .arithmetic = {{"fp32", 1}}};
  CHECK(suites_for(demand, Scenario::resident, invented_gpu()) == std::vector{Suite::memory, Suite::peaks});
  CHECK(suites_for({.bytes_in = 1}, Scenario::roundtrip, invented_gpu()) ==
        std::vector{Suite::memory, Suite::transfers});
}

std::string advice_for(double long2, double pinned, double spread) {
  Measured measured;
  measured.events_trusted = true;
  measured.bandwidth = {{"long", 100}, {"long2", long2}};
  measured.transfers = {{"plain", {100, 100}}, {"pinned", {pinned, pinned}}};
  measured.spread = {{"bandwidth.long2", spread}, {"transfers.pinned", spread}};
  return fmt::format("{}", fmt::join(advice(invented_gpu(), measured), "\n"));
}

TEST_CASE("advice is given only where a difference is beyond the noise") {
  CHECK(advice_for(103, 103, 0).empty());
  CHECK(advice_for(125, 125, 0.2).empty());
  CHECK(advice_for(125, 125, 0.4).starts_with("Measure again"));
  CHECK(advice_for(125, 103, 0.01) == "Load long2 for bandwidth; long, which the driver prefers, reaches 80% of that.");
  CHECK(advice_for(103, 200, 0.01).starts_with("Move data with pinned buffers (CL_MEM_ALLOC_HOST_PTR"));
}

TEST_CASE("a bit without a name is kept as a number") {
  const auto decoded = decode_bit_fields({{"CL_DEVICE_TYPE", Value(int64_t{0x105})}});
  CHECK(decoded.at("CL_DEVICE_TYPE") ==
        std::vector<std::string>{"CL_DEVICE_TYPE_DEFAULT", "CL_DEVICE_TYPE_GPU", "0x100"});
}

}  // namespace
}  // namespace hnstune
