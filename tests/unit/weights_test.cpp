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
  CHECK(choose_fold(plan_enumeration(systematic_code(500, 45), false, {}).basis, 4, 32).largest_class() <= 32);
  CHECK(choose_fold(plan_enumeration(second_order_reed_muller(8), false, {}).basis, 3, 32).largest_class() == 32);
}

TEST_CASE("the all-ones word halves the work, and the smaller of a code and its dual is enumerated") {
  CHECK(plan_enumeration(second_order_reed_muller(6), false, {}).basis.dimension() == 21);
  CHECK(plan_enumeration(systematic_code(100, 90), false, {}).basis.dimension() == 10);
}

TEST_CASE("counts that lose or move a word are withheld") {
  Enumeration plan = plan_enumeration(systematic_code(30, 8), false, {});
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

/// Of a walk with private bins, and these changes. The guesses must always be.
bool is_searched(const DeviceInfo& device, const Shape& shape, const Config& changes) {
  const WeightsWorkload workload;
  const Config config = with({{"unit", "plain"},
                              {"tile", 1},
                              {"word", "short16"},
                              {"fold", 6},
                              {"pack", 1},
                              {"steps", 1024},
                              {"rows", "global"},
                              {"copies", 1},
                              {"histogram", "private"},
                              {"work_group", 1}},
                             changes);
  Space space = workload.space(device, shape);
  REQUIRE(space.allows(config));
  workload.narrow(space, device, shape);
  for (const Config& guess : workload.guesses(device, shape)) CHECK(space.allows(guess));
  return space.allows(config);
}

TEST_CASE("a search on a CPU leaves out work-groups that are too few for its cores") {
  const Shape shape{{"n", 500}, {"k", 29}};
  CHECK(is_searched(cpu_of(16), shape, {}));
  CHECK(!is_searched(cpu_of(16), shape, {{"steps", 4096}}));
  CHECK(is_searched(cpu_of(8), shape, {{"steps", 4096}}));
  CHECK(is_searched(cpu_of(16), {{"n", 500}, {"k", 12}}, {}));
  DeviceInfo gpu = cpu_of(16);
  gpu.type = "gpu";
  gpu.local_bytes = 48 << 10;
  CHECK(is_searched(gpu, shape, {{"steps", 4096}}));
}

TEST_CASE("a search on a CPU leaves out private bins that are large, or share places in a page with their offsets") {
  const auto at = [](int64_t length, const Config& changes) {
    return is_searched(cpu_of(2), {{"n", length}, {"k", 26}}, changes);
  };
  const Config scalar{{"word", "uint"}, {"fold", 0}, {"work_group", 4}};
  CHECK(at(128, with(scalar, {{"copies", 32}})));
  CHECK(!at(500, with(scalar, {{"copies", 32}})));
  CHECK(at(4000, with(scalar, {{"copies", 4}})));
  CHECK(at(500, {{"copies", 2}}));
  CHECK(!at(500, {{"copies", 4}}));
  CHECK(at(128, {{"copies", 4}}));
  CHECK(at(4000, {}));
  CHECK(!at(500, {{"steps", 64}, {"work_group", 2}}));
}

}  // namespace
}  // namespace hnstune::weights
