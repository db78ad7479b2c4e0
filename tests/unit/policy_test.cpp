#include <doctest/doctest.h>

#include "api/budget.hpp"
#include "invented.hpp"
#include "kernels/table.hpp"

namespace hnstune {
namespace {

Config variant(int64_t x) { return {{"x", x}}; }

/// The variants 0, 1, ... with these times, of which the last is the default.
struct Variants : Invented {
  explicit Variants(const std::vector<double>& seconds)
      : Invented([seconds](const Config& c) { return seconds.at(number(c, "x")); }),
        brief{.space = lattice({"x"}, seconds.size()),
              .budget = {{60}, false, 100},
              .default_config = variant(std::ssize(seconds) - 1)} {}

  int64_t winner() {
    verdict = tune(brief);
    return verdict.winner ? number(*verdict.winner, "x") : -1;
  }

  Brief brief;
  Verdict verdict;
};

/// Bursts of a tenth of a second that stretch runs up to threefold, for two thirds of the time, over 3% of jitter.
std::function<double(double)> bursts(uint64_t seed) {
  return [seed, jitter = Random(seed)](double now) mutable {
    Random burst(seed, static_cast<uint64_t>(now * 10) + 1);
    return (burst.below(3) > 0 ? 1.3 + 1.7 * jitter.uniform() : 1) * (1 + 0.03 * jitter.uniform());
  };
}

TEST_CASE("bursts of load do not let a slower variant win") {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    Variants variants({0.010, 0.011, 0.020, 0.015, 0.013});
    variants.stretch = bursts(seed);
    variants.build_seconds = [](const Config&) { return 0.3; };
    CHECK(variants.winner() < 2);
  }
}

TEST_CASE("a result says so when noise hides the answer, and only then") {
  Variants quiet({0.010, 0.011});
  CHECK(quiet.winner() == 0);
  CHECK_FALSE(quiet.verdict.uncertain);
  Variants loaded({0.010, 0.011});
  loaded.stretch = [random = Random(1)](double) mutable { return 1 + 4 * random.uniform(); };
  loaded.winner();
  CHECK(loaded.verdict.uncertain);
}

TEST_CASE("a candidate whose only trial met a stall gets a second chance") {
  Variants variants({0.010, 0.013});
  variants.stretch = [&](double) {
    return variants.requests.back().check && variants.requests.back().config == variant(0) ? 3 : 1;
  };
  CHECK(variants.winner() == 0);
}

TEST_CASE("a final reports fresh times, not the luck that got a candidate in") {
  Variants variants({1.3, 1.1, 4});
  variants.brief.inherited.trials = {{variant(0), Outcome::ok, {0.99}}};
  CHECK(variants.winner() == 1);
  CHECK(variants.verdict.time.median == 1.1);
  CHECK(variants.verdict.default_seconds == 4);
  CHECK_FALSE(variants.verdict.tie);
}

TEST_CASE("load that comes after the default has left the final does not change the speed-up") {
  Variants variants({0.001, 0.002});
  variants.stretch = [](double now) { return now > 0.2 ? 3 : 1; };
  CHECK(variants.winner() == 0);
  CHECK(variants.verdict.time.median == doctest::Approx(0.003));
  CHECK(variants.verdict.default_seconds == doctest::Approx(0.006));
}

TEST_CASE("long runs take their turns one at a time, and get nine however short the time") {
  Variants variants({0.2, 0.21});
  variants.brief.budget = {{1}, true};
  variants.brief.guesses = {variant(0)};
  CHECK(variants.winner() == 0);
  const auto is_turn = [](const Request& r) { return r.config == variant(0) && r.samples == 1; };
  CHECK(std::ranges::count_if(variants.requests, is_turn) >= 9);
}

TEST_CASE("a dear default that is far behind is timed again only until two timings agree") {
  for (const bool stalled : {false, true}) {
    Variants variants({0.01, 0.0101, 0.5});
    const auto turns = [&] { return std::ranges::count(variants.requests, variant(2), &Request::config); };
    variants.stretch = [&](double) {
      return stalled && variants.requests.back().config == variant(2) && turns() == 2 ? 3 : 1;
    };
    CHECK(variants.winner() == 0);
    CHECK(variants.verdict.default_seconds == doctest::Approx(0.5));
    CHECK(turns() >= (stalled ? 3 : 2));
    CHECK(turns() <= (stalled ? 4 : 3));
  }
}

TEST_CASE("a climb repeats a change that has clearly lost only when no other gains") {
  // Each step of a gains, and any b but 0 costs threefold.
  Invented evaluator(
      [](const Config& c) { return 1e-3 * std::pow(0.8, number(c, "a")) * (number(c, "b") > 0 ? 3 : 1); });
  const Config start{{"a", 0}, {"b", 0}};
  const Verdict verdict = evaluator.tune(
      {.space = lattice({"b", "a"}), .budget = {{60}}, .default_config = start, .guesses_are_near = true});
  CHECK(verdict.winner == Config{{"a", 7}, {"b", 0}});
  CHECK(std::ranges::count_if(evaluator.recorded, [](const Trial& t) { return number(t.config, "b") == 1; }) == 2);
}

TEST_CASE("builds start on the default, the guesses and the nearest neighbours, but not on what is known") {
  const Brief brief{.space = lattice({"x"}, 5),
                    .default_config = variant(0),
                    .guesses = {variant(3), variant(9)},
                    .guesses_are_near = true,
                    .inherited = {{{variant(4)}}}};
  CHECK(likely_first(brief) == std::vector{variant(0), variant(3), variant(2), variant(1)});
}

TEST_CASE("a tie goes to the incumbent, or else to the default") {
  Variants level({0.1, 0.1001, 0.1002});
  CHECK(level.winner() == 2);
  CHECK(level.verdict.tie);
  level.brief.incumbent = variant(1);
  CHECK(level.winner() == 1);
}

TEST_CASE("a leader that fails on fresh inputs, in a drift check or in a race is recorded, and does not win") {
  const std::vector<std::function<bool(const Request&)>> moments{
      [](const Request& r) { return r.fresh.has_value(); }, [](const Request& r) { return !r.check && r.samples == 5; },
      [](const Request& r) { return !r.check && r.best_seconds > 0; }};
  for (const auto& moment : moments) {
    Variants variants({0.02, 0.01});
    variants.fails = [&](const Request& request) { return request.config == variant(1) && moment(request); };
    CHECK(variants.winner() == 0);
    CHECK(variants.verdict.ledger.trials().at(variant(1)).outcome == Outcome::wrong);
    CHECK(variants.recorded.size() == 3);
  }
}

TEST_CASE("a device that slows down during the search is noticed") {
  Variants variants({0.01, 0.02, 0.03, 0.04});
  variants.build_seconds = [](const Config&) { return 2; };
  variants.stretch = [](double now) { return now > 5 ? 1.5 : 1; };
  variants.winner();
  CHECK(variants.verdict.drift == doctest::Approx(0.5));
}

TEST_CASE("a parameter that does nothing is worth the same at every value, and none is over the winner") {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    Invented evaluator([](const Config& c) { return number(c, "a") == 1 ? 0.001 : 0.002; });
    evaluator.stretch = bursts(seed);
    for (const Worth& worth :
         evaluator.tune({.space = lattice({"a", "idle"}, 4), .budget = {{60}, false, 100}, .strategy = "exhaustive"})
             .worth) {
      const bool slow = worth.parameter == "a" && worth.value != Value(1);
      CHECK(worth.share == doctest::Approx(slow ? 0.5 : 1).epsilon(0.1));
      CHECK(worth.share <= 1);
    }
  }
}

TEST_CASE("the interval holds most later timings") {
  int covered = 0;
  for (uint64_t seed = 0; seed < 100; ++seed) {
    Variants variants({0.01, 0.02});
    variants.stretch = [random = Random(seed)](double) mutable { return 1 + 0.2 * random.uniform(); };
    variants.winner();
    const double later = variants.evaluate({variant(0)}).seconds();
    covered += variants.verdict.time.low <= later && later <= variants.verdict.time.high ? 1 : 0;
    CHECK(variants.verdict.time.high < 2 * variants.verdict.time.low);
  }
  CHECK(covered >= 90);
}

TEST_CASE("a budget of seconds is used and kept, and one of trials is met exactly") {
  const auto quick_bowl = [](const Config& c) { return bowl(c) / 1000; };
  Brief brief{.space = lattice({"a", "b", "c", "d"}), .budget = {{40}, true}};
  Invented by_time(quick_bowl);
  by_time.build_seconds = [](const Config&) { return 0.5; };
  CHECK(by_time.tune(brief).out_of_time);
  CHECK(by_time.now > 32);
  CHECK(by_time.now < 40);
  brief.budget.effort = {0, 17};
  const Verdict by_trials = Invented(quick_bowl).tune(brief);
  CHECK(by_trials.ledger.trials().size() == 17);
  CHECK_FALSE(by_trials.out_of_time);
  CHECK_FALSE(by_trials.exhaustive);
}

TEST_CASE("a stored search stands only for a budget that it has really had") {
  const Budget usual = budget_for({}, *find_builtin("hns-add"), {}, Scenario::resident);
  Result stored{.trials = {{"ok", 20}, {"wrong", 5}}, .effort = usual.effort};
  CHECK(has_had(stored, usual));
  CHECK(has_had(stored, {{0, 25}, true}));
  CHECK_FALSE(has_had(stored, {{0, 26}, true}));
  CHECK_FALSE(has_had(stored, {{usual.effort.seconds / 2}, true}));
  stored.out_of_time = true;
  CHECK(has_had(stored, {{usual.effort.seconds / 2}, true}));
  CHECK_FALSE(has_had(stored, {{usual.effort.seconds * 2}, true}));
}

TEST_CASE("builds overlap, and one that crawls neither holds the others up nor outlasts the budget") {
  const Brief brief{.space = lattice({"a", "b", "c", "d"}),
                    .budget = {{20, 0}, true},
                    .default_config = {{{"a", 1}, {"b", 0}, {"c", 0}, {"d", 0}}},
                    .guesses_are_near = true};
  Invented alone([](const Config& c) { return 1e-4 * bowl(c); });
  alone.build_seconds = [](const Config&) { return 1.0; };
  Invented helped = alone;
  helped.builders = 8;
  helped.build_seconds = [](const Config& c) {
    return c == Config{{"a", 1}, {"b", 1}, {"c", 0}, {"d", 0}} ? 1000.0 : 1.0;
  };
  alone.tune(brief);
  CHECK(helped.tune(brief).time.median == doctest::Approx(1e-4));
  CHECK(helped.recorded.size() > 5 * alone.recorded.size());
  CHECK(helped.recorded[0].config == brief.default_config);
  CHECK(helped.now < 21);
}

TEST_CASE("building ahead tries no configuration twice, misses none, and keeps to a count of trials") {
  for (const Effort effort : {Effort{0, 12}, Effort{0, 100}, Effort{1000, 0}}) {
    Invented evaluator([](const Config& c) { return 1e-3 * static_cast<double>(1 + number(c, "a") + number(c, "b")); });
    evaluator.builders = 5;
    evaluator.build_seconds = [](const Config& c) { return 0.1 * static_cast<double>(1 + number(c, "b") % 3); };
    const Verdict verdict = evaluator.tune({.space = lattice({"a", "b"}),
                                            .budget = {effort, true},
                                            .default_config = {{{"a", 7}, {"b", 7}}},
                                            .guesses_are_near = true});
    CHECK(evaluator.recorded.size() == (effort.trials == 12 ? 12 : 64));
    CHECK(verdict.ledger.trials().size() == evaluator.recorded.size());
    CHECK(verdict.exhaustive == (effort.trials != 12));
  }
}

TEST_CASE("a search ends after ten failed builds, but finds a way past one value that does not build") {
  Brief brief{.space = lattice({"a", "b", "c"}),
              .budget = {{0, 500}, true},
              .default_config = {{{"a", 0}, {"b", 0}, {"c", 0}}},
              .strategy = "exhaustive"};
  Invented broken([](const Config&) { return 0; });
  broken.failure = Outcome::build_failed;
  CHECK(broken.tune(brief).nothing_builds);
  CHECK(broken.recorded.size() == 10);
  Invented picky(bowl);
  picky.failure = Outcome::build_failed;
  CHECK(picky.tune(brief).time.median == 1);
}

TEST_CASE("a failure that may not be the candidate's is tried again, until it is seen in two runs") {
  const auto failure = [](int64_t x, Outcome outcome, const char* cause, const char* run) {
    return Trial{.config = variant(x), .outcome = outcome, .cause = cause, .run = run};
  };
  const Inheritance inheritance = inherit({{variant(0), Outcome::ok, {1}},
                                           failure(1, Outcome::crashed, "the worker died (Killed)", "a"),
                                           failure(1, Outcome::crashed, "the worker died (Killed)", "b"),
                                           failure(2, Outcome::timeout, "the run did not end", "a"),
                                           failure(3, Outcome::timeout, "the run did not end", "a"),
                                           failure(3, Outcome::timeout, "the run did not end", "b"),
                                           failure(4, Outcome::crashed, "the worker died (Segmentation fault)", "a")});
  CHECK(inheritance.retries == std::vector{variant(1), variant(2)});
  CHECK(inheritance.trials.size() == 3);
}

TEST_CASE("times by another clock are left out") {
  const std::vector<Trial> kept = on_one_clock({{.config = variant(0), .samples = {1}, .clock = "host"},
                                                {.config = variant(1), .samples = {2}, .clock = "events"},
                                                {.config = variant(2), .outcome = Outcome::wrong}},
                                               "events");
  REQUIRE(kept.size() == 2);
  CHECK(kept[0].config == variant(1));
}

TEST_CASE("the round trip sweeps each of its parameters from the best so far") {
  Invented evaluator(
      [](const Config& c) { return 1 + std::abs(number(c, "way") - 2) + 0.1 * std::abs(number(c, "pieces") - 3); });
  const Verdict verdict = evaluator.tune({.space = lattice({"x"}),
                                          .budget = {{1000}},
                                          .guesses = {{{"x", 1}, {"way", 0}, {"pieces", 0}}},
                                          .transfers = lattice({"way", "pieces"}, 4).parameters},
                                         Scenario::roundtrip);
  CHECK(verdict.winner == Config{{"x", 1}, {"way", 2}, {"pieces", 3}});
  CHECK(evaluator.recorded.size() == 7);
}

}  // namespace
}  // namespace hnstune
