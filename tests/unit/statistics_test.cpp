#include "core/statistics.hpp"

#include <doctest/doctest.h>

#include "worker/sampling.hpp"

namespace hnstune {
namespace {

std::vector<double> sampled_from(const std::vector<double>& times, double best_seconds) {
  size_t next = 0;
  return take_samples(9, {.best_seconds = best_seconds}, [&] { return times[std::min(next++, times.size() - 1)]; });
}

TEST_CASE("the median's interval comes from order statistics") {
  const Estimate nine = estimate({9, 1, 8, 2, 7, 3, 6, 4, 5});
  CHECK(std::tuple(nine.low, nine.median, nine.high) == std::tuple(2, 5, 8));
  const Estimate four = estimate({4, 1, 3, 2});
  CHECK(std::tuple(four.low, four.median, four.high) == std::tuple(1, 2.5, 4));
}

TEST_CASE("a forecast is not widened by one stalled round, but takes in every pace that lasted") {
  const std::vector<double> rounds{1, 1.01, 0.99, 1, 3, 1.01, 0.99, 1, 1};
  CHECK(forecast(rounds, 1, 0.01).high < 1.1);
  CHECK(forecast(rounds, 1.2, 0.01).high > 1.2);
  CHECK(forecast(rounds, 1.2, 0.01).median == 1);
  CHECK(forecast({1, 1, 1, 2, 2, 2, 1, 1, 1}, 1, 0.01).high > 2);
}

TEST_CASE("normal scores follow rank, and are shared by equals") {
  const auto scores = normal_scores(std::vector<double>{1000, 1, 5, 5});
  CHECK(scores[0] == doctest::Approx(1.1503).epsilon(1e-3));
  CHECK(scores[1] == doctest::Approx(-scores[0]));
  CHECK(scores[2] == doctest::Approx(0));
}

TEST_CASE("samples are spent where they decide") {
  CHECK(sampled_from({0.05}, 0.002).size() == 1);
  CHECK(sampled_from({0.001}, 0.001).size() == 9);
  CHECK(take_samples(9, {.timing = Timing::rough}, [] { return 0.02; }).size() == 2);
  CHECK(take_samples(9, {.best_seconds = 0.002, .timing = Timing::exact}, [] { return 0.5; }).size() == 9);
  CHECK(sampled_from({0.5}, 0).size() == 3);
  CHECK(sampled_from({0.004, 0.003, 0.002}, 0) == std::vector<double>(9, 0.002));
}

TEST_CASE("the spread of a ceiling ignores the slowest quarter of its runs") {
  CHECK(spread_below_best({1.0, 1.25, 1.1, 50.0, 1.2}) == doctest::Approx(0.2));
}

}  // namespace
}  // namespace hnstune
