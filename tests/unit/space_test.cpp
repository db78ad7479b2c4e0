#include "core/space.hpp"

#include <doctest/doctest.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <set>

#include "core/error.hpp"
#include "core/expression.hpp"
#include "core/plan.hpp"
#include "kernels/table.hpp"
#include "spec/document.hpp"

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

/// One parameter for each letter, all with the same values.
Space constrained(std::string_view letters, const ValueList& values, const std::string& condition) {
  Space space;
  std::vector<std::string> names;
  for (const char letter : letters) space.parameters.push_back({names.emplace_back(1, letter), values});
  const Expression test(condition, names);
  space.conditions = {{test.used(), [=](std::span<const Value> given) { return is_true(test.evaluate(given)); },
                       [=](std::span<const Interval> box) { return test.bounds(box).may_be_true(); }}};
  return space;
}

/// The space of a T1 file with one parameter, one condition and a ProblemSize of 12.
Space read_space(const std::string& name, const std::string& values, const std::string& condition) {
  const auto path = std::filesystem::temp_directory_path() / fmt::format("hnstune-space-{}.json", getpid());
  std::ofstream(path) << fmt::format(R"({{"KernelSpecification": {{"ProblemSize": 12}}, "ConfigurationSpace":
      {{"TuningParameters": [{{"Name": "{}", "Values": "{}"}}], "Conditions": ["{}"]}}}})",
                                     name, values, condition);
  const auto remove = [](const std::filesystem::path* file) { std::filesystem::remove(*file); };
  const std::unique_ptr<const std::filesystem::path, decltype(remove)> removal(&path);
  const spec::Document document(path);
  return document.space(document.sizes);
}

TEST_CASE("counting, listing and sampling agree on a small space") {
  Space space = digits(3);
  space.conditions = {ascending(0, 2)};
  Random random(1);
  const auto listed = space.list(1000).points;
  const auto sampled = space.sample(1000, random);
  CHECK(space.count().amount == 450);
  CHECK(listed.size() == 450);
  CHECK(std::set(sampled.begin(), sampled.end()) == std::set(listed.begin(), listed.end()));
  CHECK(space.list(2, listed[17]).points == std::vector{listed[18], listed[19]});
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

TEST_CASE("a long walk gives up when it is told to") {
  Space space = constrained("abcdef", ValueList(Progression{0, 1, 100}), "(a + b + c + d + e + f) ** 2 % 4 == 2");
  int asked = 0;
  space.may_go_on = [&] { return ++asked < 2; };
  CHECK_FALSE(space.list(1).complete);
  CHECK(asked == 2);
}

TEST_CASE("the few valid points among a trillion are counted, listed and sampled") {
  const std::vector<std::pair<const char*, size_t>> cases{
      {"a + b + c + d + e + f == 590", 126}, {"sum([a, b, c, d, e, f]) >= 590", 210},
      {"a * b * c * d * e * f == 64", 462},  {"a * b * c * d * e * f == 97 ** 5", 6},
      {"a > b > c > d > e > f > 90", 84},    {"min(a, b, c, d, e, f) > 0 == 64 % (a*b*c*d*e*f)", 924},
      {"a + b + c + d + e + f == 595", 0},   {"2 * (a + b + c + d + e + f) == 301", 0}};
  for (const auto& entry : cases) {
    CAPTURE(entry.first);
    const Space space = constrained("abcdef", ValueList(Progression{0, 1, 100}), entry.first);
    const Count count = space.count();
    CHECK(count.exact);
    CHECK(count.amount == entry.second);
    const Listing listing = space.list(1000);
    CHECK(listing.complete);
    CHECK(listing.points.size() == entry.second);
    Random random(1);
    CHECK(space.sample(1000, random).size() == entry.second);
  }
}

TEST_CASE("pruning loses no point, wherever a listing starts") {
  for (const ValueList& values : {ValueList(Progression{-6, 3, 15}), ValueList{8, -4, 0.5, 2, 0, 6, true}}) {
    for (const char* condition :
         {"a * b == 6 * c", "a > b > c > 0", "a - b in (6, 9) or c * c == 36", "-a == 2 * b + c",
          "max(a, b) // 4 == c % 5", "a * c != 0 == b", "abs(a - 4) + b ** 2 < c"}) {
      CAPTURE(condition);
      const Space space = constrained("abc", values, condition);
      const std::vector<Point> all = Space{space.parameters}.list(5000).points;
      std::vector<Point> valid = all;
      std::erase_if(valid, [&](const Point& point) { return !space.allows(point); });
      CHECK(space.count().amount == valid.size());
      CHECK(space.list(5000).points == valid);
      for (size_t i = 0; i < all.size(); i += 97) {
        const std::vector<Point> later(std::upper_bound(valid.begin(), valid.end(), all[i]), valid.end());
        CHECK(space.list(5000, all[i]).points == later);
      }
    }
  }
}

TEST_CASE("a space that the walk cannot solve is not called empty") {
  Space space = digits(12);
  space.require([](const Config& config) {
    return std::all_of(config.begin(), config.end(), [](const auto& entry) { return entry.second == Value(9); });
  });
  space.conditions[0].cost = 10'000;  // Spends the walk's budget in a moment.
  CHECK(space.count().gave_up);
  CHECK_FALSE(space.count().exact);
  CHECK_FALSE(space.list(1).complete);
}

TEST_CASE("a space of divisors, where bounds tell nothing, is estimated well") {
  Space space{std::vector<Parameter>(4, {"p", ValueList(Progression{1, 1, 720})})};
  for (size_t i = 0; i < 4; ++i)
    space.conditions.push_back({{i}, [=](std::span<const Value> values) { return 720 % as_integer(values[i]) == 0; }});
  space.require([](const Config&) { return true; });
  space.conditions.back().cost = 10'000;  // Spends the walk's budget in a moment.
  const Count count = space.count();
  CHECK_FALSE(count.exact);
  CHECK(count.amount == 30 * 30 * 30 * 30);
}

TEST_CASE("evenly spaced integers are held as a formula, however they are given") {
  const ValueList listed{10, 7, 4, 1};
  CHECK(listed.progression());
  CHECK(listed.position(4) == 2);
  for (const Value& absent : {Value(5), Value(13), Value(-2), Value("4")}) CHECK_FALSE(listed.position(absent));
  CHECK_FALSE(ValueList{1, 2, 4}.progression());
  CHECK(Expression("list(range(10 ** 12))", {}).progression().value_or(Progression{}).size == 1'000'000'000'000);
}

TEST_CASE("a file's long ranges take no room") {
  for (const char* values : {"range(65535)", "list(range(65535))", "[2 * k for k in range(65535)]"})
    CHECK(read_space("a", values, "True").parameters[0].values.progression());
}

TEST_CASE("a lone ProblemSize serves as a number and as a list") {
  for (const char* condition : {"ProblemSize % a == 0", "ProblemSize[0] % a == 0", "max(ProblemSize) % a == 0"})
    CHECK(read_space("a", "range(100)", condition).count().amount == 6);
}

TEST_CASE("a parameter cannot take a name that expressions use") {
  for (const char* name : {"True", "ProblemSize"}) CHECK_THROWS_AS(read_space(name, "[1]", "True"), Error);
}

TEST_CASE("a count beyond any double stays finite, and is not called exact") {
  const Space space{std::vector<Parameter>(255, {"p", ValueList(Progression{0, 1, Space::max_values})})};
  CHECK(std::isfinite(space.count().amount));
  CHECK_FALSE(space.count().exact);
  CHECK_FALSE(space.count().gave_up);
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
        const Launch launch = resolve(workload->plan(space.config(point), {}), shape);
        CHECK((launch.local.empty() || launch.local[0] <= 12));
        CHECK(launch.local_bytes <= 2048);
        CHECK(launch.options.find("long") == std::string::npos);
      }
    }
  }
}

}  // namespace
}  // namespace hnstune
