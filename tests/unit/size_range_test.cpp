#include "core/size_range.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "core/error.hpp"

namespace hnstune {
namespace {

std::vector<Shape> shapes_written(const std::vector<std::string>& sizes) {
  std::vector<Shape> shapes(sizes.size());
  std::ranges::transform(sizes, shapes.begin(), [](const std::string& size) { return parse_shape(size); });
  return shapes;
}

TEST_CASE("a range doubles, or takes its factor or step, and never passes its end") {
  CHECK(parse_size_range("4..31") == shapes_written({"4", "8", "16"}));
  CHECK(parse_size_range("n = 10 .. 1000 X 10") == shapes_written({"n=10", "n=100", "n=1000"}));
  CHECK(parse_size_range("k=16..24+4,n=500") == shapes_written({"k=16,n=500", "k=20,n=500", "k=24,n=500"}));
  CHECK(parse_size_range("M=1..2,N=5..6+1") == shapes_written({"M=1,N=5", "M=2,N=6"}));
  CHECK(parse_size_range("7..7") == shapes_written({"7"}));
  CHECK(parse_size_range("1..64+1").size() == most_sizes_in_a_range);
}

TEST_CASE("a range that does not rise, is too long or does not match its neighbour is refused") {
  for (const char* text : {"8..4", "0..8", "..8", "4..", "4..8x1", "4..8+0", "4..8x", "1.5..8", "4...8", "1..65+1",
                           "M=1..4,N=1..8", "1..99999999999999999999"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(parse_size_range(text), Error);
  }
}

}  // namespace
}  // namespace hnstune
