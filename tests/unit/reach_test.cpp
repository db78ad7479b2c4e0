#include "tuner/search/reach.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <set>

#include "core/expression.hpp"
#include "core/schedule.hpp"

namespace hnstune {
namespace {

bool holds(const Rule& rule, const Shape& shape) {
  return rule.empty() || is_true(Scope(as_values(shape)).evaluate(rule));
}

/// For a configuration that is right where `truth` holds.
Reach reach_of(const Shape& tuned, const Rule& truth, const Rule& allowed = "True") {
  return find_reach(tuned, {}, 1e-4,
                    {[&](const Shape& shape) { return holds(allowed, shape); },
                     [&](const Shape& shape) { return holds(truth, shape) ? Finding::right : Finding::wrong; }});
}

TEST_CASE("a configuration that is right wherever its rules allow takes four checks, and one for each size") {
  const Reach free = reach_of({{"m", 512}, {"n", 1000}}, "True");
  CHECK(free.condition.empty());
  CHECK(free.checked.size() == 1 + 4 + 2);
  const Reach tiled = reach_of({{"k", 512}, {"m", 512}, {"n", 512}}, "True", "m % 64 == 0 and k % 8 == 0");
  CHECK(tiled.condition == "k % 8 == 0 and m % 64 == 0");
  CHECK(tiled.checked.size() == 1 + 4 + 3);
}

TEST_CASE("a family's small size reaches as far down as it would alone") {
  const SizeJudge judge{[](const Shape&) { return true; },
                        [](const Shape& shape) { return shape.at("n") > 1 ? Finding::right : Finding::wrong; }};
  const Rule condition = find_reach({{"n", 1000}}, {}, 1, judge, {{"n", 50000}}).condition;
  CHECK(holds(condition, {{"n", 500}}));
  CHECK_FALSE(holds(condition, {{"n", 1}}));
}

TEST_CASE("a family's further size takes one new check, which is beyond it") {
  std::set<Shape> asked;
  const SizeJudge judge{[](const Shape& shape) { return shape.at("n") % 4 == 0; },
                        [&](const Shape& shape) {
                          asked.insert(shape);
                          return shape.at("n") <= 4096 ? Finding::right : Finding::wrong;
                        }};
  CHECK(find_reach({{"n", 64}}, {}, 1, judge).condition == "n % 4 == 0");
  const size_t before = asked.size();
  CHECK(find_reach({{"n", 4096}}, {}, 1, judge, {{"n", 64}}).condition == "n % 4 == 0 and n <= 4096");
  CHECK(asked.size() == before + 1);
}

TEST_CASE("the side of a cube is not taken to many times its length") {
  SizeJudge judge{[](const Shape&) { return true; }, [](const Shape&) { return Finding::right; }};
  CHECK(find_reach({{"n", 32}}, {}, 1e-4, judge).checked.back().at("n") >= 512);
  judge.bytes = [](const Shape& shape) { return 4 * shape.at("n") * shape.at("n") * shape.at("n"); };
  CHECK(find_reach({{"n", 32}}, {}, 1e-4, judge).checked.back().at("n") < 128);
}

TEST_CASE("a kernel that is right only on squares is not offered for others") {
  CHECK_FALSE(holds(reach_of({{"m", 512}, {"n", 512}}, "m == n").condition, {{"m", 512}, {"n", 256}}));
}

TEST_CASE("a fault that takes two awkward sizes at once is kept out") {
  for (const char* truth : {"m % 4 == 0 or n % 4 == 0", "m * n >= 16384 or m == 256 or n == 256", "m <= n"}) {
    std::vector<Shape> wrong;
    const auto check = [&](const Shape& shape) {
      if (!holds(truth, shape)) wrong.push_back(shape);
      return holds(truth, shape) ? Finding::right : Finding::wrong;
    };
    const Reach reach = find_reach({{"m", 256}, {"n", 256}}, {}, 1e-4, {[](const Shape&) { return true; }, check});
    CHECK_FALSE(wrong.empty());
    for (const Shape& shape : wrong) CHECK_FALSE_MESSAGE(holds(reach.condition, shape), reach.condition);
  }
  CHECK(reach_of({{"m", 256}, {"n", 256}}, "m % 4 == 0 or n % 4 == 0").condition == "n % 4 == 0");
}

TEST_CASE("the step that a size must be a multiple of is found") {
  CHECK(reach_of({{"n", 262144}}, "n % 4 == 0").condition == "n % 4 == 0");
  CHECK(reach_of({{"n", 960}}, "n % 48 == 0").condition == "n % 48 == 0");
  CHECK(reach_of({{"m", 100}, {"n", 1000000}}, "n % 50 == 0").condition == "n % 50 == 0");
}

TEST_CASE("a condition admits no size at which the configuration is wrong") {
  for (const char* truth :
       {"n & (n - 1) == 0", "n <= 1024", "n <= 5000", "n >= 64", "n == 1024", "n % 8 == 0 and n > 100", "n % 4 != 1",
        "n % 4 != 2", "n % 4 != 3", "n % 4 < 2", "n % 16 != 15", "n % 8 < 6", "n % 2 == 0 and n % 8 != 4"}) {
    const Reach reach = reach_of({{"n", 1024}}, truth);
    const Expression safe(fmt::format("({}) or not ({})", truth, reach.condition), {"n"});
    int64_t n = 1;
    while (n < 20000 && is_true(safe.evaluate(std::array{Value(n)}))) ++n;
    CHECK_MESSAGE(n == 20000, reach.condition);
    for (const Shape& shape : reach.checked) CHECK(holds(reach.condition, shape));
  }
}

TEST_CASE("a size at which it failed earlier is not offered, though every sample passes") {
  const SizeJudge judge{[](const Shape&) { return true; }, [](const Shape&) { return Finding::right; }, {{{"n", 50}}}};
  CHECK_FALSE(holds(find_reach({{"n", 100}}, {}, 1, judge).condition, {{"n", 50}}));
}

TEST_CASE("what cannot be checked is not offered") {
  const Reach reach = find_reach({{"n", 100}}, {{{"n", 7}}}, 1,
                                 {[](const Shape&) { return true; }, [](const Shape&) { return Finding::unknown; }});
  CHECK(reach.condition == "n == 100 or n == 7");
  CHECK(reach.gaps.empty());
}

}  // namespace
}  // namespace hnstune
