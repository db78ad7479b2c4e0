#include "tuner/search/search.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "tuner/search/finals.hpp"

namespace hnstune {
namespace {

/// Times configurations by a formula; zero is a failure.
class Invented : public Evaluator {
 public:
  explicit Invented(std::function<double(const Config&)> seconds) : seconds_(std::move(seconds)) {}

  Trial evaluate(const Request& request) override {
    ++calls;
    const double time = seconds_(request.config);
    return time > 0 ? Trial{request.config, Outcome::ok, {time}} : Trial{request.config, Outcome::wrong};
  }

  [[nodiscard]] size_t batch_size() const override { return batch; }

  size_t calls = 0, batch = 1;

 private:
  std::function<double(const Config&)> seconds_;
};

Space lattice(const std::vector<std::string>& names) {
  Space space;
  for (const std::string& name : names) space.parameters.push_back({name, {0, 1, 2, 3, 4, 5, 6, 7}});
  return space;
}

/// One at a=5 b=2 c=6, whatever d is; a=0 fails.
double bowl(const Config& c) {
  return number(c, "a") == 0 ? 0 : 1 + 0.2 * std::hypot(number(c, "a") - 5, number(c, "b") - 2, number(c, "c") - 6);
}

double mean_best(const std::string& name, size_t trials, const Prior& prior = {}) {
  const Space space = lattice({"a", "b", "c", "d"});
  double sum = 0;
  for (uint64_t seed = 0; seed < 5; ++seed) {
    Invented evaluator(bowl);
    const auto strategy = make_strategy(name, space, seed, prior);
    Search search(space, evaluator, *strategy);
    search.run([&] { return evaluator.calls < trials; });
    sum += search.best_seconds();
  }
  return sum / 5;
}

TEST_CASE("every strategy tries each valid point once, and none that it was told of") {
  Space space = lattice({"a", "b"});
  space.require([](const Config& c) { return number(c, "a") <= number(c, "b"); });
  for (const char* name : strategy_names) {
    Invented evaluator([](const Config& c) { return static_cast<double>(number(c, "a")); });
    evaluator.batch = 4;
    const auto strategy = make_strategy(name, space, 3);
    Search search(space, evaluator, *strategy);
    search.remember({{{"a", 2}, {"b", 2}}, Outcome::ok, {2}});
    CHECK(search.run([] { return true; }));
    CHECK(evaluator.calls == 35);
    CHECK(search.trials().size() == 36);
    CHECK(search.best_seconds() == 1);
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
  for (const Point& point : space.list(5000)) {
    const double seconds = bowl(space.config(point));
    helpful[point] = seconds == 0 ? 3 : 3 * (seconds - 2);
    misleading[point] = -helpful[point];
  }
  CHECK(mean_best("model", 3, helpful) == 1);
  CHECK(mean_best("model", 50, misleading) < 1.05);
}

Final final_among(const std::vector<double>& first_times, const std::vector<double>& true_times,
                  std::optional<Config> incumbent = {}) {
  std::vector<Trial> ranked;
  ranked.reserve(first_times.size());
  for (const double time : first_times) ranked.push_back({{{"x", std::ssize(ranked)}}, Outcome::ok, {time}});
  Invented evaluator([&](const Config& c) { return true_times[number(c, "x")]; });
  return hold_final(evaluator, ranked,
                    {ranked.back().config, std::move(incumbent), 4, [](size_t round) { return round < 5; }});
}

TEST_CASE("a final reports fresh times, not the luck that got a candidate in") {
  const Final final = final_among({0.9, 1.0, 5}, {1.3, 1.1, 4});
  REQUIRE(final.winner);
  CHECK(number(final.winner->config, "x") == 1);
  CHECK(median(final.winner->rounds) == 1.1);
  CHECK(final.default_seconds == 4);
  CHECK_FALSE(final.tie);
}

TEST_CASE("a tie goes to the incumbent, or else to the default, and a failing finalist is out") {
  const std::vector<double> level{1, 1.001, 1.002};
  CHECK(final_among(level, level).tie);
  CHECK(number(final_among(level, level).winner->config, "x") == 2);
  CHECK(number(final_among(level, level, Config{{"x", 1}}).winner->config, "x") == 1);
  const Final final = final_among({1, 1.1}, {0, 1.1});
  CHECK(final.failures.size() == 1);
  CHECK(number(final.winner->config, "x") == 1);
}

}  // namespace
}  // namespace hnstune
