// Mutation fuzzing of our own parsers: whatever the input, each gives a value or an Error. HNSTUNE_FUZZ_ROUNDS sets
// the length of a run; the sanitizer build makes memory faults show.
#include <doctest/doctest.h>

#include <cmath>
#include <functional>

#include "core/error.hpp"
#include "core/expression.hpp"
#include "core/random.hpp"
#include "formats/matrix_file.hpp"
#include "formats/npy.hpp"

namespace hnstune {
namespace {

std::string mutated(std::string text, const std::vector<std::string>& seeds, Random& random) {
  for (uint64_t edits = 1 + random.below(3); edits > 0; --edits) {
    const size_t at = random.below(text.size() + 1);
    const std::string& donor = seeds[random.below(seeds.size())];
    switch (random.below(5)) {
      case 0: text.erase(at, 1 + random.below(4)); break;
      case 1: text.replace(at, 1, 1, static_cast<char>(random.next())); break;
      case 2: text.replace(at, 1, 1, donor[random.below(donor.size())]); break;
      case 3: text.insert(at, donor.substr(random.below(donor.size()), random.below(12))); break;
      default: text.insert(at, std::to_string(random.next() >> random.below(64)));
    }
  }
  return text;
}

void fuzz(const std::vector<std::string>& seeds, const std::function<void(const std::string&)>& parse) {
  const char* asked = std::getenv("HNSTUNE_FUZZ_ROUNDS");
  const int rounds = asked == nullptr ? 5000 : std::atoi(asked);
  Random random(rounds);
  int refused = 0;
  for (const std::string& seed : seeds) REQUIRE_NOTHROW(parse(seed));
  for (int round = 0; round < rounds; ++round) {
    const std::string input = mutated(seeds[random.below(seeds.size())], seeds, random);
    CAPTURE(input);
    try {
      parse(input);
    } catch (const Error&) {
      ++refused;
    }
  }
  CHECK(refused > 0);
  CHECK(refused < rounds);
}

void parse_well_formed_matrix(const std::string& bytes) {
  const BitMatrix matrix = parse_matrix(bytes, "fuzz").matrix;
  if (matrix.rows.empty() || matrix.rows.back().size() != zero_row(matrix.columns).size()) FAIL("a malformed matrix");
}

TEST_CASE("no expression harms the parser") {
  fuzz({"[2**i for i in range(5, 11) if i != 7] + [1]", "1 < x % 3 <= -4 // x or not x in (1, 2)",
        "max(x, 1.5e3) if 'a' == \"b\" else ~x << 2", "round(sqrt(abs(x))) * [1, 2][0] / pow(x, 2)"},
       [](const std::string& source) { to_string(Expression(source, {"x"}).evaluate(std::vector<Value>{5})); });
}

TEST_CASE("the bounds of an expression hold each of its values") {
  const ValueList values(Progression{-6, 3, 7});
  const auto check_bounds = [&](const std::string& source) {
    const Expression expression(source, {"x", "y"});
    for (size_t i = 0; i < values.size(); ++i) {
      const Value y = values[(i + 3) % values.size()];
      const Value value = expression.evaluate(std::vector{values[i], y});
      for (const Interval x : {values.bounds(0, i + 1), values.bounds(i, i + 1), values.bounds(i, values.size())}) {
        const Interval bounds = expression.bounds(std::vector{x, interval_of(y)});
        if (!bounds.known()) continue;
        const double number = as_real(value);
        const auto divisor = static_cast<double>(bounds.divisor.value_or(0));
        if (!bounds.contains(number) || (divisor > 0 && std::fmod(number, divisor) != 0)) FAIL(number, " is outside");
      }
    }
  };
  fuzz({"x * y - 2 * x + 6", "x * 4 == y * 6 or -x < y <= 3", "x // 4 + y % 5 * x ** 2 / 8", "(x & 7 | 2) << 2 >> 1",
        "max(x, y, 1.5) if x in (3, 6) else abs(x - y)", "sum(x * i for i in [1, y]) and not round(x / 2)"},
       check_bounds);
}

TEST_CASE("no text harms the matrix readers") {
  fuzz({"title\r\n101\r\n0\\\n11\n", "G := [[1,0,1],\n[Z(2)^0,0*Z(2),.]]*Z(2);",
        "[3, 1] Code over GF(2)\n[1 0 1; 1.0 0 0]", "Matrix(GF(2), 2, 2, [1,0,0,1])",
        "%%MatrixMarket matrix coordinate integer symmetric\n2 2 2\n1 1 1\n2 1 1\n",
        "%%MatrixMarket matrix array real general\n1 2\n1\n0\n", "3 1\n1 2\n1 0 1\n2\n1\n0\n1\n1 3\n"},
       parse_well_formed_matrix);
}

TEST_CASE("no bytes harm the .npy reader") {
  const auto zeros = [](size_t columns) {
    return std::string("\x93NUMPY\x01\x00\x76\x00", 10) +
           fmt::format("{:<117}\n",
                       fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': (2, {}), }}", columns)) +
           std::string(8 * columns, '\0');
  };
  std::string fortran = zeros(3);
  fortran.replace(fortran.find("False"), 5, "True ").replace(fortran.find("<f4"), 1, ">");
  fuzz({zeros(4), fortran}, parse_well_formed_matrix);
}

}  // namespace
}  // namespace hnstune
