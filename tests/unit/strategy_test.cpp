#include <doctest/doctest.h>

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
