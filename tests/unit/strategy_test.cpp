#include <doctest/doctest.h>

#include <deque>

#include "invented.hpp"

namespace hnstune {
namespace {

double mean_best(const std::string& name, int64_t trials, const Prior& prior = {}) {
  double sum = 0;
  for (uint64_t seed = 0; seed < 5; ++seed) {
    const Brief brief{.space = lattice({"a", "b", "c", "d"}),
                      .budget = {{0, trials}, true},
                      .strategy = name,
                      .seed = seed,
                      .prior = prior};
    sum += Invented(bowl).tune(brief).time.median;
  }
  return sum / 5;
}

struct Spending {
  double best = INFINITY, seconds = 0;
};

/// Tries 60 points of the bowl, of which those with an odd d take a thousand times as long to build.
Spending spend(uint64_t seed, size_t pending, bool charged) {
  const Space space = lattice({"a", "b", "c", "d"});
  const auto strategy = make_strategy("model", space, seed);
  std::deque<Point> queue;
  std::set<Point> asked;
  Spending spending;
  for (int trial = 0; trial < 60; ++trial) {
    while (queue.size() <= pending) {
      queue.push_back(strategy->ask().value());
      strategy->reserve(queue.back());
      REQUIRE(asked.insert(queue.back()).second);
    }
    if (trial % 3 == 0) std::swap(queue.front(), queue.back());
    const Config config = space.config(queue.front());
    const double time = bowl(config) > 0 ? bowl(config) : INFINITY;
    const double cost = number(config, "d") % 2 == 1 ? 30 : 0.03;
    strategy->tell(queue.front(), time);
    if (charged) strategy->charge(queue.front(), cost);
    queue.pop_front();
    spending = {std::min(spending.best, time), spending.seconds + cost};
  }
  return spending;
}

TEST_CASE("every strategy tries each valid point once, and none that it was told of") {
  Brief brief{.space = lattice({"a", "b"}), .budget = {{0, 100}, true}};
  brief.space.require([](const Config& c) { return number(c, "a") <= number(c, "b"); });
  brief.inherited.trials = {{{{"a", 2}, {"b", 2}}, Outcome::ok, {2}}};
  for (const char* name : strategy_names) {
    Invented evaluator([](const Config& c) { return static_cast<double>(number(c, "a")); });
    evaluator.builders = 4;
    evaluator.build_seconds = [](const Config&) { return 0.1; };
    brief.strategy = name;
    const Verdict verdict = evaluator.tune(brief);
    CHECK(evaluator.recorded.size() == 35);
    CHECK(verdict.ledger.trials().size() == 36);
    CHECK(verdict.exhaustive);
    CHECK(verdict.time.median == 1);
  }
}

TEST_CASE("the model beats chance, and repeats itself for a seed") {
  CHECK(mean_best("model", 40) < 1.05);
  CHECK(mean_best("random", 40) > 1.15);
  CHECK(mean_best("model", 15) == mean_best("model", 15));
}

TEST_CASE("the model finds the optimum with a dozen points pending, told in any order") {
  for (uint64_t seed = 0; seed < 5; ++seed) CHECK(spend(seed, 12, false).best == 1);
}

TEST_CASE("the model avoids values that it is charged much for, and still finds the optimum") {
  for (uint64_t seed = 0; seed < 5; ++seed) {
    const Spending charged = spend(seed, 0, true);
    CHECK(charged.best == 1);
    CHECK(charged.seconds < spend(seed, 0, false).seconds / 2);
  }
}

TEST_CASE("a prior shortens the search, and a misleading one is overcome") {
  const Space space = lattice({"a", "b", "c", "d"});
  Prior helpful;
  Prior misleading;
  for (const Point& point : space.list(5000).points) {
    const double seconds = bowl(space.config(point));
    helpful[point] = seconds == 0 ? 3 : 3 * (seconds - 2);
    misleading[point] = -helpful[point];
  }
  CHECK(mean_best("model", 3, helpful) == 1);
  CHECK(mean_best("model", 50, misleading) < 1.05);
}

}  // namespace
}  // namespace hnstune
