#include <doctest/doctest.h>

#include <bit>

#include "core/error.hpp"
#include "core/random.hpp"
#include "jobs/weights/distribution.hpp"
#include "kernels/weights/fold.hpp"
#include "kernels/weights/workload.hpp"

namespace hnstune::weights {
namespace {

BitMatrix systematic_code(size_t length, size_t dimension) {
  Random random(5);
  BitMatrix code{length, {}};
  while (code.rows.size() < dimension) {
    Row& row = code.rows.emplace_back(zero_row(length));
    flip(row, code.rows.size() - 1);
    for (size_t column = dimension; column < length; ++column) {
      if (random.below(2) == 1) flip(row, column);
    }
  }
  return code;
}

BitMatrix second_order_reed_muller(size_t variables) {
  BitMatrix code{size_t{1} << variables, {}};
  for (size_t monomial = 0; monomial < code.columns; ++monomial) {
    if (std::popcount(monomial) > 2) continue;
    Row& row = code.rows.emplace_back(zero_row(code.columns));
    for (size_t point = 0; point < code.columns; ++point) {
      if ((point & monomial) == monomial) flip(row, point);
    }
  }
  return code;
}

TEST_CASE("structured codes fold into classes of one word") {
  CHECK(choose_fold(plan_enumeration(systematic_code(500, 45), false, 0, 1).basis, 4, 32).largest_class() <= 32);
  CHECK(choose_fold(plan_enumeration(second_order_reed_muller(8), false, 0, 1).basis, 3, 32).largest_class() == 32);
}

TEST_CASE("the all-ones word halves the work, and the smaller of a code and its dual is enumerated") {
  CHECK(plan_enumeration(second_order_reed_muller(6), false, 0, 1).basis.dimension() == 21);
  CHECK(plan_enumeration(systematic_code(100, 90), false, 0, 1).basis.dimension() == 10);
}

TEST_CASE("counts that lose or move a word are withheld") {
  Enumeration plan = plan_enumeration(systematic_code(30, 8), false, 0, 1);
  Counts counts = count_coset(systematic_code(30, 8).rows, zero_row(30), 30);
  CHECK_NOTHROW(plan.complete(counts));
  --counts[15];
  CHECK_THROWS_AS(plan.complete(counts), Error);
  ++counts[16];
  CHECK_THROWS_AS(plan.complete(counts), Error);
}

DeviceInfo cpu_of(int64_t cores) {
  DeviceInfo device;
  device.type = "cpu";
  device.compute_units = cores;
  device.max_work_group = 1024;
  device.max_work_items = {1024, 1024, 1024};
  device.preferred_long_width = 4;
  return device;
}

TEST_CASE("a search on a CPU leaves out work-groups that are too few for its cores, but never its guesses") {
  const WeightsWorkload workload;
  const auto is_searched = [&](const DeviceInfo& device, int64_t rank, int64_t group) {
    const Shape shape{{"n", 500}, {"k", rank}};
    const Config config{{"word", "short16"},      {"fold", 6},          {"pack", 1},
                        {"steps", 1024},          {"rows", "global"},   {"copies", 4},
                        {"histogram", "private"}, {"work_group", group}};
    Space space = workload.space(device, shape);
    REQUIRE(space.allows(config));
    std::vector<Config> guesses = workload.guesses(device, shape);
    std::erase_if(guesses, [&](const Config& guess) { return !space.allows(guess); });
    REQUIRE(!guesses.empty());
    workload.narrow(space, device, shape);
    for (const Config& guess : guesses) CHECK(space.allows(guess));
    return space.allows(config);
  };
  CHECK(is_searched(cpu_of(16), 29, 2));
  CHECK(!is_searched(cpu_of(16), 29, 4));
  CHECK(is_searched(cpu_of(8), 29, 4));
  CHECK(is_searched(cpu_of(16), 12, 1));
  DeviceInfo gpu = cpu_of(16);
  gpu.type = "gpu";
  CHECK(is_searched(gpu, 29, 4));
}

TEST_CASE("a search leaves out many private histograms only where they are large") {
  const WeightsWorkload workload;
  const DeviceInfo device = cpu_of(2);
  const auto is_searched = [&](int64_t length, int64_t copies) {
    const Shape shape{{"n", length}, {"k", 20}};
    const Config config{
        {"word", "uint"},         {"fold", 0},      {"pack", 1}, {"steps", 64}, {"rows", "global"}, {"copies", copies},
        {"histogram", "private"}, {"work_group", 1}};
    Space space = workload.space(device, shape);
    REQUIRE(space.allows(config));
    workload.narrow(space, device, shape);
    return space.allows(config);
  };
  CHECK(is_searched(128, 32));
  CHECK(!is_searched(500, 32));
  CHECK(is_searched(4000, 4));
}

}  // namespace
}  // namespace hnstune::weights
