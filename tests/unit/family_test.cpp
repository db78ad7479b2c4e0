#include "api/family.hpp"

#include <doctest/doctest.h>

#include "invented.hpp"
#include "tuner/search/cover.hpp"

namespace hnstune {
namespace {

Config way(size_t x) { return {{"x", static_cast<int64_t>(x)}}; }

/// A row for each size, with each configuration's time there; zero where it is not valid.
std::vector<Result> family_of(const std::vector<std::vector<double>>& times) {
  std::vector<Result> family;
  for (const auto& row : times) {
    Result& result = family.emplace_back();
    result.question.shape = {{"n", std::ssize(family)}};
    result.plan.config = way(std::find(row.begin(), row.end(), 1.0) - row.begin());
    for (size_t x = 0; x < row.size(); ++x) result.rivals.push_back({way(x), row[x] > 0 ? "ok" : "wrong", row[x]});
  }
  return family;
}

TEST_CASE("a configuration that wins nowhere may serve every size") {
  const auto picks = cover_sizes(family_of({{1, 1.5, 1.04}, {0, 1, 1.02}}));
  REQUIRE(picks.size() == 1);
  CHECK(picks[0].config == way(2));
  CHECK(picks[0].slowdown == doctest::Approx(1.04));
  CHECK(cover_sizes(family_of({{1, 1.5, 1.06}, {0, 1, 1.02}})).size() == 2);
}

TEST_CASE("the cover of a family is as small as brute force finds") {
  constexpr size_t sizes = 9, ways = 7;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    std::vector<std::vector<double>> times(sizes, std::vector<double>(ways));
    for (auto& row : times) {
      for (double& time : row) time = 1.001 + 0.2 * random.uniform();
      row[random.below(ways)] = 1;
    }
    int fewest = ways;
    for (unsigned chosen = 1; chosen < 1U << ways; ++chosen) {
      const auto is_served = [&](const std::vector<double>& row) {
        return std::any_of(row.begin(), row.end(), [&](const double& time) {
          return time <= 1.05 && (chosen >> (&time - row.data()) & 1) != 0;
        });
      };
      if (std::all_of(times.begin(), times.end(), is_served)) fewest = std::min(fewest, std::popcount(chosen));
    }
    CHECK(std::ssize(cover_sizes(family_of(times))) == fewest);
  }
}

TEST_CASE("a family starts in the middle and works outwards") {
  const std::vector<Shape> order = in_tuning_order({{{"n", 1000}}, {{"n", 1}}, {{"n", 40}}, {{"n", 100}}, {{"n", 10}}});
  CHECK(order == std::vector<Shape>{{{"n", 40}}, {{"n", 100}}, {{"n", 10}}, {{"n", 1000}}, {{"n", 1}}});
}

TEST_CASE("another size's winner takes over where it is faster and right") {
  for (const bool is_right : {true, false}) {
    const std::vector<double> seconds{0.010, 0.008, 0.015, 0.001};
    Invented device([&](const Config& config) { return seconds.at(number(config, "x")); });
    device.fails = [&](const Request& request) { return !is_right && request.config == way(1); };
    Brief brief{.space = lattice({"x"}, seconds.size()), .budget = {{5}}, .incumbent = way(0)};
    brief.rivals = {way(0), way(1), way(2)};
    const Verdict verdict = device.tune(brief);
    CHECK(verdict.winner == way(is_right ? 1 : 0));
    CHECK(verdict.rivals.at(1).outcome == (is_right ? "ok" : "wrong"));
    CHECK(verdict.rivals.at(2).slowdown == doctest::Approx(is_right ? 0.015 / 0.008 : 1.5));
    CHECK_FALSE(verdict.ledger.trials().contains(way(3)));
  }
}

}  // namespace
}  // namespace hnstune
