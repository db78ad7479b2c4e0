#include "core/expression.hpp"

#include <doctest/doctest.h>

#include "core/error.hpp"

namespace hnstune {
namespace {

std::string value_of(const std::string& source) {
  const std::vector<Value> values{7, "float4"};
  return to_string(Expression(source, {"x", "type"}).evaluate(values));
}

TEST_CASE("expressions have Python's values") {
  const std::vector<std::pair<const char*, const char*>> cases{
      {"7 / 2", "3.5"},
      {"4 / 2", "2.0"},
      {"-7 // 2", "-4"},
      {"-7 % 3", "2"},
      {"7 % -3", "-2"},
      {"7.5 // 2", "3.0"},
      {"32 % (64 / 128)", "0.0"},
      {"-2 ** 2", "-4"},
      {"2 ** 3 ** 2", "512"},
      {"2 ** -1", "0.5"},
      {"(-1) ** 1001", "-1"},
      {"1 + 2 * 3 << 1", "14"},
      {"6 & 3 | 8 ^ 1", "11"},
      {"~5", "-6"},
      {"0x10 + 1e1", "26.0"},
      {"True + True", "2"},
      {"1 < x <= 7 != 8", "true"},
      {"3 < x < 5", "false"},
      {"not x == 7 or 5", "5"},
      {"0 and 1 / 0", "0"},
      {"1 if x > 9 else 2 if x > 8 else 3", "3"},
      {"x in (1, 7)", "true"},
      {"x not in [7.0]", "false"},
      {"type == 'float4' and type != 4", "true"},
      {"[1, 2] + list(range(10, 0, -4))", "[1, 2, 10, 6, 2]"},
      {"[i * j for i in range(1, 4) if i != 2 for j in (1, 10)]", "[1, 10, 3, 30]"},
      {"[x for x in range(x)][-1]", "6"},
      {"[0] * 2", "[0, 0]"},
      {"min(3, x, 5) + max([1, 9])", "12"},
      {"sum(i for i in range(5))", "10"},
      {"[round(2.675, 2), round(0.125, 2), round(1250, -2)]", "[2.67, 0.12, 1200]"},
      {"any(1 / (2 - i) > 0 for i in range(3))", "true"},
      {"all(1 / (2 - i) < 0 for i in range(3))", "false"},
      {"1_000 + 0b11 + 0o17", "1018"},
      {"2 ** 53 + 1 > 2.0 ** 53", "true"},
      {"(1, 2) == [1, 2]", "false"},
      {"[1, 2] < [1, 3] and 'a' < 'b'", "true"},
      {"sorted({4, 1, 4, 2})[::-1]", "[4, 2, 1]"},
      {"type[:-1] + str(2 * int(type[-1]))", "float8"},
      {"'float' in type and x in {7, 8}", "true"},
      {"math.gcd(12, 18) + math.prod([2, 3]) + pow(2, 10, 7) + divmod(x, 2)[1]", "15"},
      {"round(2.5) + int(-1.9) + math.ceil(0.1) + abs(-3) + len((1,))", "6"}};
  for (const auto& entry : cases) {
    CAPTURE(entry.first);
    CHECK(value_of(entry.first) == entry.second);
  }
}

TEST_CASE("an expression can reach nothing outside, and fails rather than wraps") {
  for (const char* source : {"__import__('os')",
                             "x.real",
                             "open('f')",
                             "lambda: 1",
                             "y",
                             "1 +",
                             "(1",
                             "1 2",
                             "",
                             "1 // 0",
                             "2 ** 64",
                             "1 << 70",
                             "9223372036854775807 + 1",
                             "[1][1]",
                             "'a' < 1",
                             "1.5 & 1",
                             "range(1, 2, 0)",
                             "min([])",
                             "010",
                             "list({1, 2})",
                             "x is 7",
                             "sqrt(-1)",
                             "int('1.5')"}) {
    CAPTURE(source);
    CHECK_THROWS_AS(value_of(source), Error);
  }
}

TEST_CASE("a word of the language cannot name a variable") {
  for (const char* name : {"True", "false", "not", "2x", "a.b"}) CHECK_FALSE(can_name_variable(name));
  for (const char* name : {"x", "min", "notation"}) CHECK(can_name_variable(name));
}

TEST_CASE("length, nesting and cost are limited") {
  std::string chain = "1";
  for (int i = 0; i < 5000; ++i) chain += "+1";
  for (const std::string& source :
       {std::string(5000, '('), std::string(5000, '-') + "1", chain, std::string(70000, ' ') + "1",
        std::string("range(10 ** 12)"), std::string("[] * 10 ** 15"),
        std::string("[0 for a in range(9999) for b in range(9999)]")}) {
    CHECK_THROWS_AS(value_of(source), Error);
  }
}

}  // namespace
}  // namespace hnstune
