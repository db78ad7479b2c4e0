// The catalog's indexes give the answers of a rule that looks at every winner.
#include <doctest/doctest.h>

#include <random>

#include "core/error.hpp"
#include "core/schedule.hpp"
#include "db/catalog.hpp"

namespace hnstune {
namespace {

DeviceInfo device_of(const std::string& name, const std::string& driver, int64_t widest_group) {
  DeviceInfo device{name, "platform", "vendor", driver, "", "gpu"};
  device.max_work_group = widest_group;
  device.max_work_items = {widest_group, 1, 1};
  return device;
}

/// Draws from few values, so that distances and times are often equal.
class Inventor {
 public:
  explicit Inventor(unsigned seed) : random_(seed), names_(std::vector<std::string>{"n", "K", "m"}) {
    names_.resize(1 + seed % 3);
  }

  int64_t below(int64_t limit) { return static_cast<int64_t>(random_() % limit); }

  Shape shape() {
    Shape drawn;
    for (const std::string& name : names_) drawn[name] = below(2) == 0 ? int64_t{1} << below(7) : 1 + below(100);
    return drawn;
  }

  /// Whole, or with a name left out, or a bare number, or rarely with a name that no winner has.
  Shape asked_shape() {
    Shape drawn = shape();
    if (below(4) == 0) drawn.erase(names_[below(std::ssize(names_))]);
    if (below(30) == 0) drawn["extra"] = 1 + below(9);
    return below(10) == 0 ? Shape{{"", 1 + below(100)}} : drawn;
  }

  Plan plan(int64_t label) {
    const std::array<Rule, 4> conditions{"n % 2 == 0", "n % 3 == 0", "n <= 40", "n >= 9 and n != 64"};
    return {.config = {{"label", label}},
            .programs = {{}},
            .entry = "k",
            .global = {"n"},
            .local = {below(3) == 0 ? "512" : "8"},
            .conditions = {conditions.at(below(4))}};
  }

  Result result(const DeviceInfo& device, int64_t label) {
    Result made{{device.model(), below(4) == 0 ? "old" : "new", "k", below(8) == 0 ? "other" : "h", shape(),
                 below(8) == 0 ? Scenario::roundtrip : Scenario::resident},
                {},
                plan(label),
                plan(-1 - below(2))};
    if (below(10) == 0) made.question.shape["rare"] = 1 + below(4);
    made.default_seconds = below(20) == 0 ? 0 : 1;
    made.checked_sizes = {made.question.shape, shape()};
    if (below(3) == 0) made.fallbacks = {{plan(label + 1), 2, {shape()}}, {plan(label + 2), 3, {shape()}}};
    made.revoked = below(10) == 0;
    made.finished = below(5);
    return made;
  }

 private:
  std::mt19937 random_;
  std::vector<std::string> names_;
};

std::string summary(Match match, const Plan& plan, const Shape& shape, const std::vector<Shape>& checked) {
  std::string line = fmt::format("{}: {} at {}", to_string(match), to_string(plan.config), to_string(shape));
  for (const Shape& each : checked) line += "; " + to_string(each);
  return line;
}

Shape plainly_wanted(const Shape& stored, const Query& query) {
  Shape wanted = overlay(stored, query.shape);
  if (!query.complete && wanted.size() != stored.size()) refuse("another size");
  std::erase_if(wanted, [&](const auto& size) { return query.complete && !query.complete->contains(size.first); });
  return wanted;
}

std::string plain_winner(const std::vector<Result>& results, const Query& query, Match at_best) {
  std::multimap<std::tuple<Match, double, int64_t>, const Result*> ranked;
  for (const Result& result : results) {
    const Question& stored = result.question;
    if (stored.hash != query.hash || stored.scenario != query.scenario) continue;
    const double apart = distance(stored.shape, plainly_wanted(stored.shape, query));
    const Match match = stored.driver != query.device.driver ? Match::other_driver
                        : apart > 0                          ? Match::nearest_size
                                                             : Match::exact;
    if (!result.revoked) ranked.emplace(std::tuple(std::max(match, at_best), apart, -result.finished), &result);
  }
  for (const auto& [rank, result] : ranked) {
    const Shape shape = plainly_wanted(result->question.shape, query);
    std::vector<Fallback> offers = result->fallbacks;
    offers.insert(offers.begin(), {result->plan, 0, result->checked_sizes});
    for (const Fallback& offer : offers) {
      if (broken_limit(offer.plan, shape, query.device).empty())
        return summary(std::get<Match>(rank), offer.plan, shape, offer.checked_sizes);
    }
  }
  return "";
}

std::string plain_default(const std::vector<Result>& results, const Query& query, bool is_own) {
  for (const Result& result : results) {
    if (result.question.hash != query.hash) continue;
    const Shape shape = plainly_wanted(result.question.shape, query);
    if (result.default_seconds == 0 || !broken_limit(result.default_plan, shape, query.device).empty()) continue;
    const bool distrusted = is_own && std::ranges::any_of(results, [&](const Result& own) {
                              return own.question.hash == query.hash && own.question.scenario == Scenario::resident &&
                                     (own.default_seconds == 0 || !broken_rule(own.default_plan, shape).empty());
                            });
    return distrusted ? "nothing" : summary(Match::only_default, result.default_plan, shape, {});
  }
  return "nothing";
}

std::string plain_answer(const std::vector<Result>& results, const Query& query) try {
  const bool is_own = query.device.model() == results[0].question.model;
  const std::string winner = plain_winner(results, query, is_own ? Match::exact : Match::similar_device);
  return winner.empty() ? plain_default(results, query, is_own) : winner;
} catch (const Error&) {
  return "refused";
}

std::string indexed_answer(const Catalog& catalog, const Query& query) try {
  const auto answer = catalog.find(query);
  return answer ? summary(answer->match, answer->result.plan, answer->shape, answer->result.checked_sizes) : "nothing";
} catch (const Error&) {
  return "refused";
}

TEST_CASE("an indexed lookup answers as a look at every winner does") {
  const std::array devices{device_of("own", "new", 1024), device_of("own", "newest", 64),
                           device_of("other", "new", 64)};
  std::set<std::string> levels;
  for (unsigned seed = 0; seed < 48; ++seed) {
    Inventor inventor(seed);
    std::vector<Result> results(seed % 4 == 0 ? 200 : 1 + inventor.below(8));
    std::vector<Entry> entries;
    for (Result& result : results) {
      result = inventor.result(devices[0], 10 * std::ssize(entries));
      entries.push_back({result.question, result.finished, "", false, std::make_shared<const Result>(result)});
    }
    const Catalog catalog({devices[0]}, entries);
    for (int i = 0; i < 40; ++i) {
      const Result& stored = results[inventor.below(std::ssize(results))];
      Query query{devices.at(inventor.below(2) * inventor.below(3)), "k", "h",
                  inventor.below(5) == 0 ? stored.question.shape : inventor.asked_shape(),
                  inventor.below(5) == 0 ? Scenario::roundtrip : Scenario::resident};
      if (inventor.below(4) == 0) query.complete = overlay(inventor.shape(), query.shape);
      const std::string expected = plain_answer(results, query);
      INFO("seed ", seed, ", size ", to_string(query.shape));
      REQUIRE(indexed_answer(catalog, query) == expected);
      levels.insert(expected.substr(0, expected.find(':')));
    }
  }
  CHECK(levels == std::set<std::string>{"exact", "nearest_size", "other_driver", "similar_device", "default", "nothing",
                                        "refused"});
}

}  // namespace
}  // namespace hnstune
