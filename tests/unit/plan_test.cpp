#include <doctest/doctest.h>

#include <set>

#include "core/json.hpp"
#include "core/text.hpp"
#include "kernels/hamming/distance.hpp"
#include "kernels/table.hpp"

namespace hnstune {
namespace {

Plan halving_plan() {
  const Step halve{.name = "halve",
                   .arguments = {buffer_argument("data"), uint_argument("count", "left / 2")},
                   .global = {"left / 2"},
                   .local = {"2"}};
  return {.programs = {{}},
          .memory = {{"data", Access::read_write, "4 * n"}},
          .steps = {set_step("left", "n"), loop_step("left > 1", {halve, set_step("left", "left // 2")})},
          .global = {"n"}};
}

TEST_CASE("a plan's loops are unrolled for a size, also after a trip through JSON") {
  const Schedule schedule = unroll(Json(halving_plan()).get<Plan>(), {{"n", 8}});
  REQUIRE(schedule.commands.size() == 3);
  CHECK(schedule.memory.at(0).bytes == 32);
  CHECK(schedule.commands[0].operands.at(1).encoded() ==
        std::vector{std::byte{4}, std::byte{}, std::byte{}, std::byte{}});
  CHECK(schedule.commands[2].global == std::vector<int64_t>{2});
}

TEST_CASE("a size at which an integer would lose its fraction or its high bits is excluded") {
  CHECK(broken_rule(halving_plan(), {{"n", 8}}).empty());
  CHECK_FALSE(broken_rule(halving_plan(), {{"n", 9}}).empty());
  CHECK(broken_rule(halving_plan(), {{"n", int64_t{1} << 34}}).find("count") != std::string::npos);
}

TEST_CASE("a stored copy of so many bytes takes no more, and one without its starts is refused") {
  Plan plan = halving_plan();
  plan.steps = {{.kind = Step::Kind::copy, .arguments = {buffer_argument("data"), buffer_argument("other")}}};
  Json stored = plan;
  Json& copy = stored["steps"][0];
  copy["bytes"] = "(n - 5) * 4";
  CHECK(unroll(stored.get<Plan>(), {{"n", 8}}).commands.at(0).extent.bytes == 12);
  copy.erase("bytes");
  copy["count"] = "3";
  CHECK_THROWS_WITH(stored.get<Plan>(), doctest::Contains("no valid fill or copy"));
}

TEST_CASE("an endless plan is refused") {
  Plan plan = halving_plan();
  plan.steps[1].steps.pop_back();
  CHECK_THROWS_WITH(unroll(plan, {{"n", 8}}), doctest::Contains("steps"));
}

TEST_CASE("the plan of a search for the nearest is not that of all distances") {
  const auto workload = find_builtin("xor-hamming");
  const Shape search{{"n", 100000}, {"bits", 512}, {"queries", 8}, {"top", 10}};
  const Plan plan = workload->plan(workload->default_config({}, search), search);
  std::set<std::string> entries;
  for (const Command& command : unroll(plan, as_values(search)).commands) entries.insert(command.entry);
  CHECK(entries == std::set<std::string>{"", "near_pairs", "tighten"});
  CHECK(plan.entry == "near_pairs");
}

TEST_CASE("a threshold's limit admits exactly the fractions that reach it") {
  constexpr uint32_t bits = 100;
  size_t misjudged = 0;
  for (uint32_t percent = 0; percent <= 100; ++percent) {
    const hamming::Distance limit = hamming::limit_for_threshold(percent / 100.0, bits);
    for (uint32_t whole = 1; whole <= bits; ++whole) {
      for (uint32_t part = 0; part <= whole; ++part)
        misjudged += (hamming::Distance{part, whole} < limit) != (100 * (whole - part) >= percent * whole) ? 1 : 0;
    }
  }
  CHECK(misjudged == 0);
}

TEST_CASE("text for a terminal has no control characters") {
  CHECK(printable("a\x1b[2J\xc2\x9b\r\n\xc3\xa9") == "a\\u001b[2J\\u009b\\u000d\n\xc3\xa9");
}

}  // namespace
}  // namespace hnstune
