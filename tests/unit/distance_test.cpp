#include <doctest/doctest.h>

#include <numeric>
#include <set>

#include "jobs/distance/proof.hpp"
#include "jobs/distance/sums.hpp"

namespace hnstune::min_distance {
namespace {

/// One entry in `sparseness` is a one.
BitMatrix drawn(Random& random, size_t rows, size_t columns, uint64_t sparseness = 2) {
  BitMatrix matrix{columns, std::vector<Row>(rows, zero_row(columns))};
  for (Row& row : matrix.rows) {
    for (size_t column = 0; column < columns; ++column) {
      if (random.below(sparseness) == 0) flip(row, column);
    }
  }
  return matrix;
}

Code drawn_code(size_t n, size_t k, uint64_t seed = 0) {
  Random random(seed);
  return classical_code(drawn(random, k, n), false, "");
}

class HostRunner : public Runner {
 public:
  void run(const Job& job, const Observer& observe) override { observe(spoil(on_host(job))); }
  void run(weights::Job job, const Observer& observe) override { observe(spoil(on_host(job))); }

  template <class AnyJob>
  static JobProgress on_host(const AnyJob& job) {
    std::any kept;
    Engine engine{.report = [](const JobProgress&) {}, .kept = kept};
    return run_job(job, engine);
  }

  std::function<JobProgress(JobProgress)> spoil = std::identity();
};

Proof proved(const Code& code, Share share = {}, HostRunner runner = {}) {
  Proof proof(code, share);
  while (!proof.is_finished()) proof.advance(runner);
  return proof;
}

/// The rank of a code's columns where a mask has ones.
size_t rank_on(const BitMatrix& generator, uint64_t mask) {
  BitMatrix part = generator;
  for (Row& row : part.rows) row[0] &= mask;
  return reduced(part).rows.size();
}

TEST_CASE("the blocks hold each sum of so many rows once, and a cursor can start anywhere") {
  for (const auto& [k, rows] :
       {std::pair<size_t, size_t>{1, 1}, {9, 9}, {9, 8}, {30, 1}, {30, 2}, {30, 3}, {22, 5}, {17, 8}}) {
    const Systematic code(drawn_code(k + 70, k));
    const Sums sums(code, rows);
    const HostArray<uint64_t> vectors = sums.vectors();
    std::set<Picks> seen;
    size_t wrong = 0;
    for (Sums::Cursor cursor = sums.at(0); !cursor.middle.empty(); sums.advance(cursor)) {
      REQUIRE(cursor.position == seen.size());
      REQUIRE(sums.at(cursor.position).middle == cursor.middle);
      const auto [first_held, held, first_other, others] = cursor.block;
      for (uint32_t i = 0; i < held * others; ++i) {
        const LightSum sum{0, first_held + i % held, first_other + i / held};
        Picks picks = sums.picks(cursor, sum);
        std::array<uint64_t, 2> rest{vectors[2 * sum.held] ^ vectors[2 * sum.other], 0};
        for (const uint32_t row : picks) code.add_to(rest.data(), row);
        for (const uint32_t row : cursor.middle) code.add_to(rest.data(), row);
        std::ranges::sort(picks);
        wrong += rest[0] != 0 || picks.size() != rows || std::ranges::adjacent_find(picks) != picks.end() ? 1 : 0;
        seen.insert(picks);
      }
    }
    CHECK(wrong == 0);
    CHECK(seen.size() == binomial(k, rows));
  }
}

TEST_CASE("the blocks of a long step follow each other to the binomial sum") {
  const Systematic code(drawn_code(192, 96));
  const Sums sums(code, 12);
  const uint64_t all = binomial(96, 12);
  CHECK(all == 624668654531480);
  for (const uint64_t start : {all / 3, all - 100'000'000'000}) {
    Sums::Cursor cursor = sums.at(start);
    while (!cursor.middle.empty() && cursor.position < start + 200'000'000'000) sums.advance(cursor);
    CHECK(sums.at(cursor.position).position == cursor.position);
    CHECK(sums.at(cursor.position).middle == cursor.middle);
    CHECK((cursor.position == all) == (start > all / 2));
  }
}

TEST_CASE("the bound is rounded up, and a deficient set counts only late") {
  CHECK(Bound(64, 4, 1, {0, 0}).forecast(20).sums ==
        doctest::Approx(5835153752));  // 8 rows of one set and 7 of the other
  CHECK(Bound(64, 1, 1, {0, 0}).forecast(20).sums > 6e10);
  CHECK(Bound(78, 2, 1, {0, 12}).forecast(12).sums == Bound(78, 2, 1, {0}).forecast(12).sums);
  CHECK(Bound(48, 1, 1, {0, 2}).forecast(12).sums < Bound(48, 1, 1, {0}).forecast(12).sums / 1000);
  CHECK(Bound(5000, 1, 1, {0}).forecast(100).weight == 6);
}

// By Edmonds's theorem, m sets own at most (the columns outside A) + m * rank(A), for the least such A.
TEST_CASE("information sets own as many columns as any could") {
  Random random(0);
  for (int round = 0; round < 200; ++round) {
    const size_t n = random.between(4, 9);
    const Code code = classical_code(drawn(random, random.between(2, 5), n, random.between(2, 4)), false, "");
    if (code.dimension() == 0) continue;
    const size_t owners = random.between(1, 3);
    const Cover cover = largest_cover(Systematic(code), owners);
    size_t most = SIZE_MAX;
    for (uint64_t mask = 0; mask < 1U << n; ++mask)
      most = std::min(most, owners * (n - std::popcount(mask)) + cover.sets.size() * rank_on(code.echelon, mask));
    CHECK(cover.sets.size() * code.dimension() - std::reduce(cover.deficiencies.begin(), cover.deficiencies.end()) ==
          most);
    for (const Systematic& set : cover.sets) CHECK(code.counts(set.word({0})));
  }
}

TEST_CASE("sets that overlap are chosen where disjoint ones would fall short") {
  const Systematic code(drawn_code(144, 78));
  CHECK(choose_cover(code, 2, 12).bound(2).forecast(12).sums <
        largest_cover(code, 1).bound(2).forecast(12).sums / 1000);
  CHECK(choose_cover(Systematic(drawn_code(128, 64)), 1, 16).owners == 1);
}

// The random search would find these words first, and so hide a bound that claims too much.
TEST_CASE("the steps alone find a lightest word before the bound passes it") {
  Random random(1);
  for (int round = 0; round < 600; ++round) {
    const size_t k = random.between(1, 11);
    const Code code =
        classical_code(drawn(random, k, k + random.below(round % 8 == 0 ? 150 : 16), random.between(2, 6)), false, "");
    if (code.dimension() == 0) continue;
    const weights::Counts counts = weights::count_coset(code.echelon.rows, zero_row(code.length()), code.length());
    const size_t d = std::find_if(counts.begin() + 1, counts.end(), std::identity()) - counts.begin();
    const Cover cover = largest_cover(Systematic(code), random.between(1, 5));
    size_t upper = code.length() + 1;
    for (Bound bound = cover.bound(cover.sets[0].divisor()); bound.weight() < upper; bound.take_next()) {
      const auto [set, rows, sums] = bound.next();
      const Picks picks =
          HostRunner::on_host(Job{cover.sets[set], rows, 0, binomial(code.dimension(), rows), upper}).lightest;
      if (!picks.empty()) upper = weight(cover.sets[set].word(picks));
    }
    REQUIRE(upper == d);
  }
}

TEST_CASE("a lost launch, or a word that is none, proves nothing") {
  HostRunner runner;
  runner.spoil = [](JobProgress progress) {
    progress.examined -= progress.examined > 1000 ? 1 : 0;
    return progress;
  };
  CHECK_THROWS_AS(proved(drawn_code(64, 32), {}, runner), Unsound);
  runner.spoil = [](JobProgress progress) {
    progress.lightest = {0, 0};
    return progress;
  };
  CHECK_THROWS_AS(proved(drawn_code(64, 32), {}, runner), Unsound);

  std::vector<Progress> shards{proved(drawn_code(64, 32), {0, 2}).progress(),
                               proved(drawn_code(64, 32), {1, 2}).progress()};
  Proof whole(drawn_code(64, 32), {});
  whole.join(shards);
  CHECK(whole.lower() == whole.upper());
  --shards[0].steps.back();
  CHECK_THROWS_AS(Proof(drawn_code(64, 32), {}).join(shards), Unsound);
}

}  // namespace
}  // namespace hnstune::min_distance
