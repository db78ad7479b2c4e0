#include "core/space.hpp"

#include <doctest/doctest.h>

#include <set>

#include "core/error.hpp"
#include "core/plan.hpp"
#include "kernels/table.hpp"

namespace hnstune {
namespace {

Space digits(size_t count) {
  Space space;
  while (space.parameters.size() < count)
    space.parameters.push_back({"p" + std::to_string(space.parameters.size()), {0, 1, 2, 3, 4, 5, 6, 7, 8, 9}});
  return space;
}

Condition ascending(size_t a, size_t b) {
  return {{a, b}, [=](std::span<const Value> values) { return values[a] < values[b]; }};
}

TEST_CASE("counting, listing and sampling agree on a small space") {
  Space space = digits(3);
  space.conditions = {ascending(0, 2)};
  Random random(1);
  const auto listed = space.list(1000);
  const auto sampled = space.sample(1000, random);
  CHECK(space.count().amount == 450);
  CHECK(listed.size() == 450);
  CHECK(std::set(sampled.begin(), sampled.end()) == std::set(listed.begin(), listed.end()));
  CHECK(space.list(2, listed[17]) == std::vector{listed[18], listed[19]});
}

TEST_CASE("a space too large to list is counted exactly and sampled validly") {
  Space space = digits(15);
  space.conditions = {ascending(0, 14), ascending(14, 7)};
  CHECK(space.count().exact);
  CHECK(space.count().amount == 120e12);
  Random random(1);
  const auto sampled = space.sample(200, random);
  CHECK(sampled.size() == 200);
  CHECK(std::all_of(sampled.begin(), sampled.end(), [](const Point& p) { return p[0] < p[14] && p[14] < p[7]; }));
}

TEST_CASE("shapes are parsed, completed and compared by logarithms") {
  CHECK(to_string(overlay({{"n", 1}, {"k", 2}}, parse_shape("500"))) == "k=2,n=500");
  CHECK(to_string(overlay({{"M", 1}, {"N", 2}}, parse_shape("64"))) == "M=64,N=64");
  CHECK(distance(parse_shape("n=100, k=8"), parse_shape("n=400,k=4")) == doctest::Approx(3));
  for (const char* bad : {"0", "n=-1", "n=1,n=2", "1,2", "n=1.5", "=3"}) CHECK_THROWS_AS(parse_shape(bad), Error);
}

TEST_CASE("no built-in space exceeds a small device") {
  DeviceInfo device;
  device.max_work_group = 384;
  device.max_work_items = {12, 12, 12};
  device.local_bytes = device.constant_bytes = 2048;
  device.global_bytes = device.max_allocation = 64 << 20;
  device.int64 = false;
  for (const auto& workload : builtin_workloads()) {
    for (const Shape& shape : workload->shapes(device, {})) {
      const Space space = space_for(*workload, device, shape);
      CHECK(space.allows(workload->default_config(device, shape)));
      CHECK(space.allows(workload->guesses(device, shape)[0]));
      Random random(2);
      for (const Point& point : space.sample(60, random)) {
        const Launch launch = resolve(workload->plan(space.config(point)), shape);
        CHECK((launch.local.empty() || launch.local[0] <= 12));
        CHECK(launch.local_bytes <= 2048);
        CHECK(launch.options.find("long") == std::string::npos);
      }
    }
  }
}

}  // namespace
}  // namespace hnstune
